import { listAgentsToWake } from '../../store/agents.ts';
import type { Daemon } from '../runtime/service.ts';
import { isWakeable, runWakeLoop } from './wake-loop.ts';

/** Runs a wake loop for each idle agent that has unread messages. */
export function startWakeService(daemon: Daemon): void {
  const activeWakeLoops = new Set<number>();
  const startWakeLoops = (): void => {
    for (const agent of listAgentsToWake(daemon.runtime.store)) {
      // In print mode a runner starts each turn, and a subagent waits for messages in its last hook.
      const isSelfWaking = agent.kind === 'print' || agent.kind === 'subagent';
      if (activeWakeLoops.has(agent.key) || isSelfWaking || !isWakeable(agent)) continue;
      activeWakeLoops.add(agent.key);
      daemon.runInBackground(async () => {
        await runWakeLoop(daemon.runtime, agent, daemon.signal).finally(() => activeWakeLoops.delete(agent.key));
        if (!daemon.signal.aborted) setImmediate(() => daemon.runInBackground(startWakeLoops));
      });
    }
  };
  daemon.onChange(startWakeLoops);
  daemon.runEvery(2000, startWakeLoops);
}
