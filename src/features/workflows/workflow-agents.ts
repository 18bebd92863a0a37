import { randomBytes } from 'node:crypto';
import type { AgentCli } from '../../../hooks/index.ts';
import type { Caller, CallerProcess } from '../../core/agents/caller.ts';
import { getDisplayName } from '../../core/agents/names.ts';
import { launchAgents } from '../../core/launch/launch.ts';
import { getLaunchDefaults } from '../../core/launch/launch-defaults.ts';
import { resolvePanePreset } from '../../core/launch/plan.ts';
import { planResumeOrFork, type ResumeOrForkPlan } from '../../core/launch/resume-or-fork.ts';
import { getSourceConversation } from '../../core/launch/source-conversation.ts';
import { killAgents } from '../../core/lifecycle/kill.ts';
import { resolveSender } from '../../core/messaging/sender.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { type WaitOptions, waitForCondition } from '../../core/runtime/wait.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgent } from '../../store/agents.ts';
import { findFirstUnreadId } from '../../store/deliveries.ts';
import { askAgent } from './ask.ts';

/** One run of a workflow. `timeoutMs` applies to each answer. */
export interface WorkflowRun extends WaitOptions {
  readonly title: string;
  readonly runtime: RuntimeContext;
  readonly caller: Caller;
  readonly origin: CallerProcess;
  /** If true, new agents open in visible panes instead of headless. */
  readonly isVisible: boolean;
  reportProgress(text: string): void;
}

export interface WorkflowResult {
  readonly text: string;
  readonly exitCode?: number;
}

/** Runs `workflow`. Whether it returns or throws, kills the agents that it started, except for `keepRunning` ones. */
export async function runWithWorkflowAgents(
  run: WorkflowRun,
  workflow: (workflowAgents: WorkflowAgents) => Promise<WorkflowResult>,
): Promise<WorkflowResult> {
  const workflowAgents = new WorkflowAgents(run);
  try {
    return await workflow(workflowAgents);
  } finally {
    await workflowAgents.killStartedAgents();
  }
}

/** The agents of one run. The workflow sends every request, so no model has to track whose turn it is. */
export class WorkflowAgents {
  readonly run: WorkflowRun;
  readonly #thread: string;
  readonly #startedNames = new Set<string>();
  readonly #abortController = new AbortController();
  readonly #waitOptions: WaitOptions;

  constructor(run: WorkflowRun) {
    this.run = run;
    this.#thread = `${run.title}-${randomBytes(3).toString('hex')}`;
    this.#waitOptions = {
      timeoutMs: run.timeoutMs,
      signal: AbortSignal.any([run.signal, this.#abortController.signal]),
    };
  }

  /** Does not wait for readiness: requests stay queued until the agent is ready. */
  launchAgent(cli: AgentCli, tag: string, directory = this.run.origin.cwd): Promise<Agent> {
    return this.#launchPlan({
      cli,
      count: 1,
      tag,
      directory,
      ...getLaunchDefaults(this.run.runtime, cli, this.run.origin.env),
    });
  }

  fork(agent: Agent, tag: string): Promise<Agent> {
    return this.#resumeOrFork(agent, { isFork: true, tag });
  }

  resume(agent: Agent): Promise<Agent> {
    return this.#resumeOrFork(agent, { isFork: false });
  }

  /** Sends a request in the run's thread, and returns the answer's text. */
  ask(agent: Agent, text: string): Promise<string> {
    const { runtime, caller, title, reportProgress } = this.run;
    const sender = resolveSender(caller, `${title}-workflow`);
    return askAgent(runtime, { sender, agent, text, thread: this.#thread, reportProgress }, this.#waitOptions);
  }

  /** Waits until the agent has finished its turn and read its messages, so that a resume gets the full conversation. */
  async waitUntilIdle({ name }: Agent): Promise<void> {
    const { runtime } = this.run;
    const isDone = (): true | undefined => {
      const agent = findAgent(runtime.store, name);
      const isIdle =
        agent?.status.value === 'listening' && !findFirstUnreadId(runtime.store, name, { wakingOnly: true });
      return isIdle || agent?.stoppedAt !== undefined || undefined;
    };
    await waitForCondition(runtime, isDone, this.#waitOptions);
  }

  /** Leaves an agent running after the workflow. */
  keepRunning({ name }: Agent): void {
    this.#startedNames.delete(name);
  }

  async killStartedAgents(): Promise<void> {
    const { runtime, caller, reportProgress } = this.run;
    this.#abortController.abort();
    const agents = [...this.#startedNames].flatMap((name) => findAgent(runtime.store, name) ?? []);
    if (agents.length === 0) return;
    await killAgents(runtime, agents, (caller.host ?? caller.agent)?.name ?? 'user');
    reportProgress(`Ended ${agents.map(getDisplayName).join(', ')}`);
  }

  #resumeOrFork(agent: Agent, request: { isFork: boolean; tag?: string }): Promise<Agent> {
    const { runtime, origin, reportProgress } = this.run;
    return this.#launchPlan(
      planResumeOrFork(runtime, getSourceConversation(agent), { ...request, args: [] }, origin.env, reportProgress),
    );
  }

  async #launchPlan(plan: ResumeOrForkPlan): Promise<Agent> {
    const { runtime, caller, origin, isVisible, signal, reportProgress } = this.run;
    signal.throwIfAborted();
    const terminal = isVisible ? resolvePanePreset(runtime.config.getString('terminal', origin)) : 'headless';
    const placement = { terminal, batchId: randomBytes(4).toString('hex') };
    const [agent] = (await launchAgents(runtime, caller, origin, { ...plan, ...placement })).agents as [Agent];
    this.#startedNames.add(agent.name);
    reportProgress(`Started ${getDisplayName(agent)} (${plan.cli.label})`);
    return agent;
  }
}
