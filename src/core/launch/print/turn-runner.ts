import type { AgentCli, HookEvent, PrintMode, Usage } from '../../../../hooks/index.ts';
import type { Environment } from '../../../lib/process/environment.ts';
import type { Agent } from '../../../store/agent-record.ts';
import { findAgentByToken } from '../../../store/agents.ts';
import { findConversation, saveStreamedUsage } from '../../../store/conversations.ts';
import { beginPrintTurn } from '../../agents/transitions.ts';
import { recordConversation } from '../../hook-calls/record-conversation.ts';
import { recordHookEvent } from '../../hook-calls/record-hook-event.ts';
import type { RuntimeContext } from '../../runtime/runtime-context.ts';
import { readConversationUsage, sumUsage, zeroUsage } from '../../transcripts/usage.ts';
import { prepareProgram } from '../program.ts';
import type { PrintJob } from './launch-print-mode.ts';
import { runWithLogging } from './run-logged.ts';

/** Runs one agent's print-mode turns. Each turn is a new process that resumes the conversation. */
export class TurnRunner {
  /** True if no hook was called during the latest turn. */
  areHooksOff = false;
  /** True after the first such turn: its wake delivered no messages, but that is not a CLI failure. */
  hasJustLostHooks = false;
  readonly #runtime: RuntimeContext;
  readonly #cli: AgentCli;
  readonly #mode: PrintMode;
  readonly #job: PrintJob;
  readonly #env: Environment;
  /** The usage of a fork's source conversation, which the CLI includes in its cumulative totals. */
  #inheritedUsage = zeroUsage;
  #ownUsage = zeroUsage;
  #history: PrintJob['history'];

  static async create(runtime: RuntimeContext, cli: AgentCli, job: PrintJob, env: Environment): Promise<TurnRunner> {
    if (!cli.print) throw new Error(`${cli.label} has no print mode`);
    const turnRunner = new TurnRunner(runtime, cli, cli.print, job, env);
    const id = job.history?.conversationId;
    if (id === undefined) return turnRunner;
    const path =
      findConversation(runtime.store, id)?.path ?? (await (await cli.loadTranscripts?.())?.find(id, env))?.path;
    const previousUsage = await readConversationUsage(runtime, { id, tool: cli.name, path: path ?? null });
    if (job.history?.isFork) turnRunner.#inheritedUsage = previousUsage;
    else turnRunner.#ownUsage = previousUsage;
    return turnRunner;
  }

  private constructor(runtime: RuntimeContext, cli: AgentCli, mode: PrintMode, job: PrintJob, env: Environment) {
    this.#runtime = runtime;
    this.#cli = cli;
    this.#mode = mode;
    this.#job = job;
    this.#env = env;
    this.#history = job.history;
  }

  get hasFirstPrompt(): boolean {
    const { args, prompt } = this.#job;
    return prompt !== undefined || `${this.#mode.buildFirstTurnArgs(args)}` !== `${this.#mode.buildNextTurnArgs(args)}`;
  }

  /** Rejects if the CLI exits without starting a turn. */
  runFirstTurn(): Promise<void> {
    return this.#runTurn(this.#mode.buildFirstTurnArgs(this.#job.args), this.#job.prompt);
  }

  runNextTurn(prompt: string, onStart?: () => void): Promise<void> {
    return this.#runTurn(this.#mode.buildNextTurnArgs(this.#job.args), prompt, onStart);
  }

  async #runTurn(args: readonly string[], prompt: string | undefined, onStart?: () => void): Promise<void> {
    const { executable, directory, systemPrompt } = this.#job;
    const history = this.#history;
    const plan = {
      cli: this.#cli,
      count: 1,
      terminal: '',
      batchId: '',
      args,
      directory,
      prompt,
      systemPrompt,
      history,
    };
    const agent = beginPrintTurn(this.#runtime.store, this.#getAgent()) ?? this.#getAgent();
    const program = await prepareProgram(this.#runtime, agent, plan, executable, this.#env);
    const parseLine = this.#mode.createReader(directory, sumUsage([this.#inheritedUsage, this.#ownUsage]));
    let hasStarted = false;
    let endEvent: HookEvent | undefined;
    const errorMessage = await runWithLogging(program, (line) => {
      const { events, usage } = parseLine(line);
      for (const event of events) {
        if (event.kind === 'turn-end' || event.kind === 'turn-failed') endEvent = event;
        else this.#recordEventIf(({ hookParent }) => hookParent === undefined, event);
      }
      if (usage) this.#recordUsage(usage);
      if (!hasStarted && events.length > 0) onStart?.();
      hasStarted ||= events.length > 0;
    });
    endEvent ??= { kind: 'turn-failed', nativeName: 'exit', contextLimit: 0, error: errorMessage, isUsageLimit: false };
    // Some failures fire no hook. Only after the process exits is it certain that none will report the turn's end.
    this.#recordEventIf(({ status }) => status.value === 'active', endEvent);
    if (!hasStarted) throw new Error(errorMessage);
    const { conversationId, hookParent } = this.#getAgent();
    if (conversationId) this.#history = { conversationId, isFork: false };
    this.hasJustLostHooks = hookParent === undefined && !this.areHooksOff;
    this.areHooksOff = hookParent === undefined;
  }

  /** Hooks report the same events as the output stream, so `event` is recorded only if `isUnreported` returns true. */
  #recordEventIf(isUnreported: (agent: Agent) => boolean, event: HookEvent): void {
    const { store } = this.#runtime;
    store.write(() => {
      const agent = this.#getAgent();
      if (!isUnreported(agent)) return;
      const origin = { env: {}, cwd: agent.directory, pid: process.pid, parentPid: process.pid };
      // Each process runs exactly one turn and the stream omits the prompt, so session-start is recorded as a prompt.
      const progressEvent =
        event.kind === 'session-start' ? ({ ...event, kind: 'prompt', text: '', isFromUser: false } as const) : event;
      const hook = { runtime: this.#runtime, cli: this.#cli, agent, event: progressEvent, origin, isFromStream: true };
      recordConversation({ ...hook, event });
      recordHookEvent(hook, {}, []);
    });
  }

  #recordUsage(usage: Usage): void {
    this.#ownUsage = sumUsage([this.#ownUsage, usage]);
    const { store } = this.#runtime;
    const { conversationId } = this.#getAgent();
    if (conversationId) store.write(() => saveStreamedUsage(store, conversationId, this.#ownUsage));
  }

  #getAgent(): Agent {
    const agent = findAgentByToken(this.#runtime.store, this.#job.token);
    if (agent) return agent;
    throw new Error('the agent has been replaced');
  }
}
