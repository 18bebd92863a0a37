import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { getErrorMessage, HcomError } from '../../../lib/errors.ts';
import { ensurePrivateDirectory } from '../../../lib/fs/files.ts';
import type { Environment } from '../../../lib/process/environment.ts';
import { identifyProcess } from '../../../lib/process/process-table.ts';
import type { Agent } from '../../../store/agent-record.ts';
import { findAgent } from '../../../store/agents.ts';
import type { Caller, CallerProcess } from '../../agents/caller.ts';
import { attachPrintRunner } from '../../agents/transitions.ts';
import { getProgramPath } from '../../runtime/package.ts';
import type { RuntimeContext } from '../../runtime/runtime-context.ts';
import type { LaunchPlan } from '../plan.ts';
import { recordBatch, registerAgents, unregisterAgent } from '../register.ts';

/** The runner's stdin. The environment contains API keys, so it is inherited by the runner and never stored. */
export interface PrintJob extends Pick<LaunchPlan, 'args' | 'directory' | 'prompt' | 'systemPrompt' | 'history'> {
  readonly token: string;
  readonly executable: string;
}

/** Starts the agents of a validated plan in print mode. Each gets a runner process instead of a pane. */
export async function launchInPrintMode(
  runtime: RuntimeContext,
  { caller, origin, executable, env }: { caller: Caller; origin: CallerProcess; executable: string; env: Environment },
  requestedPlan: LaunchPlan,
): Promise<{ agents: Agent[]; failures: string[]; isHidden: boolean }> {
  const plan = { ...requestedPlan, terminal: 'headless' };
  const existingAgent = plan.name === undefined ? undefined : findAgent(runtime.store, plan.name);
  const agents: Agent[] = [];
  const failures: string[] = [];
  for (const agent of registerAgents(runtime, caller, plan, origin.env)) {
    try {
      const { args, prompt, systemPrompt, history } = plan;
      const directory = (await plan.createAgentDirectory?.(agent)) ?? plan.directory;
      const job = { token: String(agent.token), executable, args, directory, prompt, systemPrompt, history };
      agents.push(await startRunner(runtime, agent, job, env));
    } catch (error) {
      unregisterAgent(runtime, agent, existingAgent, getErrorMessage(error));
      failures.push(getErrorMessage(error));
    }
  }
  recordBatch(runtime, caller, plan, agents);
  if (agents.length === 0) throw new HcomError([...new Set(failures)].join('\n'));
  // `isHidden` refers to panes that the user can attach to, and print mode has none.
  return { agents, failures, isHidden: false };
}

async function startRunner(
  { paths, store }: RuntimeContext,
  agent: Agent,
  job: PrintJob,
  env: Environment,
): Promise<Agent> {
  const printLog = join(ensurePrivateDirectory(join(paths.run, 'logs')), `${agent.name}.log`);
  const logDescriptor = openSync(printLog, 'a', 0o600);
  const runner = spawn(process.execPath, ['--max-semi-space-size=1', getProgramPath('print-runner')], {
    cwd: '/',
    env,
    detached: true,
    stdio: ['pipe', logDescriptor, logDescriptor],
  });
  await once(runner, 'spawn').finally(() => closeSync(logDescriptor));
  const started = attachPrintRunner(store, agent, {
    directory: job.directory,
    process: identifyProcess(Number(runner.pid)),
    printLog,
  });
  await new Promise<void>((resolve, reject) => runner.stdin?.on('error', reject).end(JSON.stringify(job), resolve));
  runner.unref();
  return started ?? agent;
}
