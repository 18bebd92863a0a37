import { randomUUID } from 'node:crypto';
import { HcomError } from '../../lib/errors.ts';
import type { Environment } from '../../lib/process/environment.ts';
import { getCurrentProcess, isRunning } from '../../lib/process/process-table.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgent } from '../../store/agents.ts';
import { appendEvent } from '../../store/events.ts';
import type { Caller } from '../agents/caller.ts';
import { recordLifecycleEvent } from '../agents/lifecycle-events.ts';
import { generateName, getDisplayName } from '../agents/names.ts';
import { trustLaunchArgs } from '../agents/saved-args.ts';
import { cancelRun, startRun } from '../agents/transitions.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { checkSpawnLimits } from './limits.ts';
import { isPrintModePlan, type LaunchPlan } from './plan.ts';

/** Stores a plan's agents as launching, before their processes exist, so that their first hooks find them. */
export function registerAgents(runtime: RuntimeContext, caller: Caller, plan: LaunchPlan, env: Environment): Agent[] {
  const { store, config } = runtime;
  const spawner = caller.host ?? caller.agent;
  return store.write(() => {
    if (spawner) checkSpawnLimits(runtime, spawner, plan.count);
    const existingAgent = plan.name === undefined ? undefined : findAgent(store, plan.name);
    if (existingAgent && (!existingAgent.stoppedAt || (existingAgent.process && isRunning(existingAgent.process)))) {
      throw new HcomError(
        `${getDisplayName(existingAgent)} is still running. Kill it first: hcom kill ${existingAgent.name}`,
      );
    }
    const resumedId = plan.history && !plan.history.isFork ? plan.history.conversationId : undefined;
    return Array.from({ length: plan.count }, () => {
      const now = Date.now();
      const agent = startRun(store, {
        kind: plan.program ? 'program' : isPrintModePlan(plan) ? 'print' : 'launched',
        name: plan.name ?? generateName(store),
        tag: plan.tag,
        tool: plan.cli.name,
        deliveryMode: plan.cli.hooks && !plan.program ? 'hooks' : 'paste',
        ...(plan.program ?? { hasPromptUi: true }),
        directory: plan.directory,
        createdAt: now,
        status: { value: 'launching', context: 'new' },
        statusAt: now,
        token: randomUUID(),
        spawner: spawner?.name ?? (plan.sourceAgent && existingAgent?.spawner),
        conversationId: resumedId,
        transcriptPath: resumedId && existingAgent?.transcriptPath,
        settings: {
          ...(plan.sourceAgent ?? existingAgent)?.settings,
          // Stored, because the daemon applies `auto_subscribe` and cannot read the launcher's environment.
          ...(env.HCOM_AUTO_SUBSCRIBE && { auto_subscribe: config.getString('auto_subscribe', { env }) }),
        },
        launch: {
          batchId: plan.batchId,
          opener: getCurrentProcess(),
          args: plan.args,
          configEnv: plan.configEnv,
          terminal: plan.terminal,
          isHeadless: plan.terminal === 'headless',
          systemPrompt: plan.systemPrompt,
          notes: env.HCOM_NOTES ? config.getString('notes', { env }) : plan.sourceAgent?.launch?.notes,
          hints: env.HCOM_HINTS ? config.getString('hints', { env }) : plan.sourceAgent?.launch?.hints,
        },
      });
      trustLaunchArgs(runtime.paths, agent);
      recordLifecycleEvent(store, agent, 'created', spawner?.name ?? 'user');
      return agent;
    });
  });
}

/** Undoes the registration of an agent whose process never started. */
export function unregisterAgent(
  { store }: RuntimeContext,
  agent: Agent,
  existingAgent: Agent | undefined,
  reason: string,
): void {
  store.write(() => {
    cancelRun(store, agent, existingAgent);
    recordLifecycleEvent(store, agent, 'launch_failed', agent.spawner ?? 'user', { reason });
  });
}

export function recordBatch(
  { store }: RuntimeContext,
  caller: Caller,
  plan: LaunchPlan,
  started: readonly Agent[],
): void {
  const by = (caller.agent ?? caller.host)?.name ?? 'user';
  appendEvent(store, 'life', by, {
    action: 'batch_launched',
    by,
    batch_id: plan.batchId,
    tool: plan.cli.name,
    tag: plan.tag ?? '',
    background: plan.terminal === 'headless',
    count_requested: plan.count,
    launched: started.length,
    failed: plan.count - started.length,
    instances: started.map(({ name }) => name),
  });
}
