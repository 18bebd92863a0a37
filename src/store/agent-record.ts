import type { AdapterState, WakeState } from '../../hooks/index.ts';
import type { Pane } from '../../terminals/index.ts';
import type { ProcessId } from '../lib/process/process-table.ts';

export type StatusValue = 'launching' | 'listening' | 'active' | 'blocked' | 'inactive';

export interface Status {
  readonly value: StatusValue;
  /** The cause, as event filters match it: `tool:Bash`, `approval`, `exit:killed`. */
  readonly context: string;
  readonly detail?: string;
}

/** The status context of an agent that is blocked by its usage limit. */
export const usageLimitContext = 'usage_limit';

/** The status context of an agent whose turn has ended, unless one of the user's own hooks continues it. */
export const turnEndHooksContext = 'turn_end_hooks';

/** What blocked the latest attempt to wake an idle agent. */
export type WakeBlockerKind =
  'draft' | 'dialog' | 'copy-mode' | 'input-off' | 'unknown-screen' | 'unanswered' | 'no-route' | 'turn-failed';

/** A prompt that carried hcom's context, and to which the model has not yet responded. */
export interface UnansweredPrompt {
  readonly messageIds: readonly number[];
  readonly hasInstructions: boolean;
  readonly conversationId?: string;
  /** The turn endings after which the CLI removes the prompt from its conversation. */
  readonly isDroppedAfter: readonly ('interrupted' | 'turn-failed')[];
  /** How often in a row its messages were dropped by a failed turn. */
  readonly failureCount: number;
  /** Set once its messages are unread again. `refused` also covers a cancellation that no hook reported. */
  readonly droppedBy?: 'refused' | 'interrupted' | 'turn-failed';
}

export interface Launch {
  readonly batchId: string;
  /** The hcom process that opens the agent's pane. */
  readonly opener?: ProcessId;
  /** The user's arguments for the CLI, or a program's whole command. */
  readonly args: readonly string[];
  /** The variables that selected the CLI's configuration directory. An empty value stands for an unset variable. */
  readonly configEnv?: Readonly<Record<string, string>>;
  readonly terminal: string;
  readonly isHeadless: boolean;
  readonly systemPrompt?: string;
  /** The command with which the agent runs hcom. */
  readonly command?: string;
  /** The `notes` and `hints` settings at launch, which may have come from environment variables. */
  readonly notes?: string;
  readonly hints?: string;
  /** Set in print mode: the file that the CLI's streams are written to. */
  readonly printLog?: string;
}

/** How an agent came to exist, which decides who runs it and what shows that it has ended. */
export type AgentKind =
  /** An agent CLI that hcom launched in a pane. */
  | 'launched'
  /** Any other program that hcom launched in a pane: `hcom start -- COMMAND`. */
  | 'program'
  /** An agent CLI in print mode, whose turns a runner process starts. */
  | 'print'
  /** A script or a CLI's conversation that ran `hcom start`. */
  | 'joined'
  /** A CLI's built-in subagent. */
  | 'subagent'
  /** An MCP client outside any known CLI, so its own permission rules are unknown. */
  | 'mcp-client'
  /** A worker or a file inbox, served by an hcom process. */
  | 'in-process'
  /** The local copy of an agent on another device. */
  | 'remote';

/** One run of an agent: from a launch, resume or join until it stops. */
export interface AgentRun {
  /** Identifies the agent. A rename does not change it, and it is never reused. */
  readonly key: number;
  /** Increases with each run. A transition that carries another value is ignored. */
  readonly runId: number;
}

/** A `hcom listen` that is waiting. */
export interface Listener {
  readonly id: string;
  readonly process: ProcessId;
}

/** Stored as JSON, so an optional field can be added without a migration. Times are epoch milliseconds. */
export interface Agent extends AgentRun {
  readonly kind: AgentKind;
  /** The base name. */
  readonly name: string;
  /** Set on the stopped record that a rename leaves under the previous name: the agent's current name. */
  readonly renamedTo?: string;
  /** The base name of its private directory. Its CLI may watch that directory, so a rename does not change it. */
  readonly privateDirectoryName: string;
  readonly tag?: string;
  /** A CLI's name, a program's name, or `adhoc`. */
  readonly tool: string;
  /** How messages are delivered: in hook replies, pasted into its pane, or pulled by its own commands. */
  readonly deliveryMode: 'hooks' | 'paste' | 'pull';
  /** It receives message bodies as raw input, which it may execute. */
  readonly executesMessages?: boolean;
  /** It is an agent CLI with a prompt UI, so a blank screen means that it is still starting. */
  readonly hasPromptUi?: boolean;
  /** `--accept-all`: it accepts sandboxed and remote senders despite `executesMessages`. */
  readonly acceptsAllSenders?: boolean;

  readonly directory: string;
  readonly createdAt: number;
  readonly stoppedAt?: number;
  readonly status: Status;
  readonly statusAt: number;
  /** When it first became listening or active. */
  readonly readyAt?: number;

  /** The secret in a launched agent's `HCOM_PROCESS_ID`. */
  readonly token?: string;
  readonly process?: ProcessId;
  /** The parent of `process`: its terminal, or the shell that it was started from. */
  readonly terminalProcess?: ProcessId;
  /** It ended its conversation while `terminalProcess` was still running. */
  readonly hasQuit?: boolean;
  /** The parent pid of its hook processes. */
  readonly hookParent?: number;
  readonly pane?: Pane;
  readonly launch?: Launch;
  /** The agent that launched it. */
  readonly spawner?: string;
  /** For a CLI's built-in subagent: the agent in whose process it runs, and the CLI's id for it. */
  readonly subagent?: { readonly parent: string; readonly id: string };
  /** For an agent on another machine, whose name ends in `:DEVICE`. */
  readonly device?: {
    readonly id: string;
    readonly isReachable: boolean;
    /** Identifies the agent on its device across a rename. */
    readonly agentId?: string;
    /** Its delivery mode on that device, and its threads in the device's latest snapshot. */
    readonly deliveryMode?: Agent['deliveryMode'];
    readonly threads?: readonly string[];
  };

  readonly conversationId?: string;
  readonly transcriptPath?: string;
  readonly model?: string;
  readonly effort?: string;
  readonly permissionMode?: string;
  readonly contextWindow?: number;
  readonly adapterState?: AdapterState;
  /** Whether hcom's instructions have been injected into its current conversation. */
  readonly hasInstructions?: boolean;
  readonly lastStopReason?: WakeState['lastStopReason'];
  /** How often a turn-end hook has continued this turn since the last tool call. */
  readonly continuationCount?: number;
  /** How often the stop gate has continued the turn since the last prompt. */
  readonly stopGateCount?: number;

  readonly unansweredPrompt?: UnansweredPrompt;
  readonly wakeBlocker?: { readonly kind: WakeBlockerKind; readonly detail?: string };
  /** The length of the message chain that it last read, with no tool call or user input in between. */
  readonly chainDepth?: number;
  readonly isPaused?: boolean;
  readonly listeners?: readonly Listener[];
  /** Set with `hcom config -i`. */
  readonly settings?: Readonly<Record<string, string>>;
}

export type AgentChanges = Partial<Omit<Agent, keyof AgentRun>>;
