import { readProcessOutput } from '../../src/lib/process/run-process.ts';
import type { AdapterState, WakePlan, WakeRoute, WakeState } from '../agent-cli.ts';

export function getWakePlan({ adapterState, conversationId, lastStopReason }: WakeState): WakePlan {
  const typingOptions = { enterDelayMs: 0, readSubmitKey: () => adapterState.submitKey };
  const buildTypingOnlyPlan = (limitation: string): WakePlan => ({ routes: ['typing'], limitation, ...typingOptions });
  if (!conversationId || !lastStopReason) return buildTypingOnlyPlan('Codex has no queue before its first turn');
  if (lastStopReason === 'interrupted')
    return buildTypingOnlyPlan('Codex holds its queue after Esc, until the next turn');
  return { routes: ['typing', createQueueRoute(conversationId, adapterState)], ...typingOptions };
}

/** A running Codex polls its queue every ten seconds. */
function createQueueRoute(conversationId: string, { executable = 'codex', home, queueEnv }: AdapterState): WakeRoute {
  return {
    name: 'codex queue',
    timeoutMs: 15_000,
    async wake(text) {
      const env = { ...process.env, CODEX_HOME: home, ...JSON.parse(queueEnv ?? '{}') };
      await readProcessOutput(executable, ['queue', '--thread', conversationId, '--message', text], {
        env,
        timeoutMs: 10_000,
      });
    },
  };
}
