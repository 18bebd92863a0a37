import { InvalidArgumentError } from 'commander';
import { type AgentCli, agentClis, findCli } from '../../../../../../hooks/index.ts';
import type { Caller } from '../../../../../core/agents/caller.ts';
import { userName } from '../../../../../core/agents/names.ts';
import { sendMessage } from '../../../../../core/messaging/send.ts';
import { getProgramPath } from '../../../../../core/runtime/package.ts';
import { isSandboxed } from '../../../../../core/runtime/start-daemon.ts';
import { removeControlCharacters } from '../../../../../features/workflows/prompt-text.ts';
import {
  runWithWorkflowAgents,
  type WorkflowAgents,
  type WorkflowResult,
} from '../../../../../features/workflows/workflow-agents.ts';
import { getErrorMessage, HcomError } from '../../../../../lib/errors.ts';
import type { Agent } from '../../../../../store/agent-record.ts';
import { findAgent } from '../../../../../store/agents.ts';
import type { OptionSpec } from '../../../../input/option-spec.ts';
import { parseDurationMs, parseNonNegativeInteger } from '../../../../input/value-parsers.ts';
import type { Invocation } from '../../../command.ts';
import type { CommandContext } from '../../../context.ts';

export interface WorkflowOptions {
  readonly tool?: AgentCli;
  readonly timeout?: number;
  readonly interactive?: boolean;
  readonly detach?: boolean;
}

/** A workflow whose arguments have been validated. */
export interface WorkflowPlan {
  readonly title: string;
  /** The running agents to which the workflow sends requests. */
  readonly queriedAgents?: readonly (Agent | undefined)[];
  /** The workflow launches no agents, so it may run in a sandbox. */
  readonly isQueryOnly?: boolean;
  readonly timeoutMs?: number;
  run(workflowAgents: WorkflowAgents): Promise<WorkflowResult>;
}

export const [defaultCli] = agentClis as [AgentCli];

const defaultTimeoutMs = 120_000;
const maxRounds = 20;

export function createWorkflowOptions({ tool = defaultCli.name, timeoutMs = defaultTimeoutMs } = {}): OptionSpec[] {
  return [
    ['--tool <cli>', `the CLI of the new agents (default: ${tool})`, parseCliName],
    ['-t, --timeout <time>', `how long to wait for each answer (default: ${timeoutMs / 1000}s)`, parseDurationMs],
    ['-i, --interactive', 'open the new agents in panes instead of headless'],
    ['--detach', 'run in the background; the result arrives as a message'],
  ];
}

export function parseRoundCount(value: string): number {
  const rounds = parseNonNegativeInteger(value);
  if (rounds >= 1 && rounds <= maxRounds) return rounds;
  throw new InvalidArgumentError(`Expected 1 to ${maxRounds} rounds.`);
}

/** Runs a workflow, printing its progress on stderr and its result on stdout. Returns the exit code. */
export async function runWorkflow(
  context: CommandContext,
  invocation: Invocation<WorkflowOptions>,
  plan: WorkflowPlan,
): Promise<number> {
  const { options } = invocation;
  const { runtime, signal } = context;
  const caller = invocation.getCaller();
  const isDetached = process.env.HCOM_DETACHED !== undefined;
  // The agents that the workflow launches must not inherit this variable.
  delete process.env.HCOM_DETACHED;
  if (isSandboxed(context.env) && !plan.isQueryOnly) {
    throw new HcomError('a workflow cannot launch agents from inside a sandbox. Run it with approval, outside it.');
  }
  // An agent that is blocked on this command cannot reply to the workflow's requests.
  const queriesCaller = plan.queriedAgents?.some(
    (agent) => agent && agent.name === (caller.host ?? caller.agent)?.name,
  );
  if (!isDetached && (options.detach || queriesCaller)) return spawnDetachedWorkflow(context, caller, plan);

  const runOptions = {
    ...{ title: plan.title, runtime, caller, origin: context, signal },
    timeoutMs: options.timeout ?? plan.timeoutMs ?? defaultTimeoutMs,
    isVisible: options.interactive === true,
    reportProgress: (text: string) => context.writeStderr(`[${plan.title}] ${removeControlCharacters(text)}\n`),
  };
  try {
    const { text, exitCode = 0 } = await runWithWorkflowAgents(runOptions, plan.run);
    context.writeStdout(`${removeControlCharacters(text)}\n`);
    if (isDetached) await sendResultMessage(context, caller, plan, text);
    return exitCode;
  } catch (error) {
    if (isDetached && !signal.aborted)
      await sendResultMessage(context, caller, plan, `Failed: ${getErrorMessage(error)}`);
    throw error;
  }
}

async function spawnDetachedWorkflow(
  { argv, env, writeStdout }: CommandContext,
  { agent }: Caller,
  { title }: WorkflowPlan,
): Promise<number> {
  const { execa } = await import('../../../../../lib/process/execa.ts');
  // Pass --name: the detached child leaves the caller's process tree, which is what identifies some agents.
  const args = [getProgramPath('main'), ...(agent ? ['--name', agent.name] : []), ...argv];
  const child = execa(process.execPath, args, { env: { ...env, HCOM_DETACHED: '1' }, detached: true, stdio: 'ignore' });
  child.unref();
  const resultHint = agent
    ? 'Its requests and its result arrive as messages, so do not wait for it'
    : 'For its result: hcom inbox';
  writeStdout(`${title} is running in the background. ${resultHint}. To cancel it: kill ${child.pid}\n`);
  return 0;
}

async function sendResultMessage(
  { runtime }: CommandContext,
  { agent, host }: Caller,
  { title }: WorkflowPlan,
  text: string,
): Promise<void> {
  const sender = { from: `${title}-workflow`, via: host?.name, isRestricted: true };
  const isCallerLive = agent && !findAgent(runtime.store, agent.name)?.stoppedAt;
  await sendMessage(runtime, sender, {
    targets: [isCallerLive ? agent.name : userName],
    text: removeControlCharacters(text),
    intent: 'inform',
  });
}

function parseCliName(name: string): AgentCli {
  const cli = findCli(name.toLowerCase());
  if (cli) return cli;
  throw new InvalidArgumentError(`Expected one of: ${agentClis.map(({ name }) => name).join(', ')}.`);
}
