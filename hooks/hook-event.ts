type Variables = Readonly<Record<string, string | undefined>>;

/** Converts one CLI's hook payloads to `HookEvent`, and `HookAnswer` to its reply format. */
export interface HookProtocol {
  /** The environment variables that `parse` reads. Each one adds latency to every hook call. */
  readonly variables: readonly string[];
  /**
   * Whether `session-start` fires at launch. If it fires with the first prompt, readiness is parsed from the screen.
   */
  readonly startsAtLaunch: boolean;
  /** Whether a built-in subagent's hooks accept context, and `subagent-end` can continue its turn. */
  readonly subagentsCanJoin?: boolean;
  /** Throws on a malformed payload. Returns undefined for an event that hcom ignores. */
  parse(payload: unknown, env: Variables): HookEvent | undefined;
  /** Called for every event, even if `answer` is empty. */
  reply(event: HookEvent, answer: HookAnswer, agentDirectory: string): HookReply;
}

export type HookEvent = HookMetadata & HookEventBody;

export interface HookMetadata {
  /** The CLI's own name for the event. */
  readonly nativeName: string;
  /** The maximum length of `HookAnswer.context` that reaches the model untruncated; 0 if the hook accepts none. */
  readonly contextLimit: number;
  readonly conversationId?: string;
  readonly transcriptPath?: string;
  readonly directory?: string;
  readonly model?: string;
  readonly effort?: string;
  readonly permissionMode?: string;
  /** The model's context size in tokens. */
  readonly contextWindow?: number;
  /** Set if the event comes from a built-in subagent. */
  readonly subagent?: { readonly id: string; readonly type: string };
  /** The ids of all running subagents, if the payload lists them. An aborted subagent fires no hook. */
  readonly runningSubagents?: readonly string[];
  /** The ids of the tasks that these tool calls deleted. */
  readonly deletedTasks?: readonly string[];
  /** Entries to merge into the agent's `adapterState`. */
  readonly adapterState?: Readonly<Record<string, string>>;
  /** Data passed from `parse` to `reply`, opaque to the core. */
  readonly replyState?: Readonly<Record<string, string | undefined>>;
}

export type HookEventBody =
  | { readonly kind: 'session-start'; readonly source: 'startup' | 'resume' | 'fork' | 'clear' | 'compact' }
  /** `isFromUser` is false for a prompt that the CLI generated, for example when a subagent finishes. */
  | {
      readonly kind: 'prompt';
      readonly text: string;
      readonly isFromUser: boolean;
      /** If another hook refuses the prompt, its context stays in the conversation and goes with the next request. */
      readonly keepsRefusedContext?: boolean;
      /** The CLI removes this prompt and its context from the conversation if the turn ends so before any response. */
      readonly isDroppedAfter?: readonly ('interrupted' | 'turn-failed' | 'repeated-failure')[];
    }
  | { readonly kind: 'tool-start'; readonly call: ToolCall }
  | { readonly kind: 'tool-end'; readonly results: readonly ToolResult[] }
  | { readonly kind: 'approval'; readonly call?: ToolCall; readonly isQuestion: boolean }
  /** `HookAnswer.context` continues the turn. */
  | { readonly kind: 'turn-end'; readonly reply?: string; readonly isContinuation: boolean }
  | { readonly kind: 'interrupted' }
  | { readonly kind: 'turn-failed'; readonly error: string; readonly isUsageLimit: boolean }
  /** A wake route fired this hook; `HookAnswer.wake` decides whether a turn starts. */
  | { readonly kind: 'wake-check' }
  /** `HookAnswer.context` is appended to the summarization instructions. */
  | { readonly kind: 'compact-start' }
  | { readonly kind: 'compact-end'; readonly summary?: string }
  | { readonly kind: 'task'; readonly id: string; readonly subject: string; readonly isDone: boolean }
  | { readonly kind: 'subagent-start' }
  | { readonly kind: 'subagent-end' }
  /** `isFinal` is false if the process may continue with a new conversation. */
  | { readonly kind: 'session-end'; readonly isFinal: boolean };

export interface ToolCall {
  readonly id?: string;
  readonly name: string;
  /** The tool's arguments in the CLI's format. */
  readonly input: unknown;
  /** The command line, for a shell tool. */
  readonly command?: string;
  /** The absolute paths that an edit tool writes. */
  readonly writes: readonly string[];
}

export interface ToolResult {
  readonly call: ToolCall;
  readonly output: unknown;
  /** Undefined if the CLI does not report it. */
  readonly isError?: boolean;
  readonly durationMs?: number;
}

export interface HookAnswer {
  /** Text for the model. */
  readonly context?: string;
  /** Text displayed to the user in the pane. */
  readonly notice?: string;
  /** Rejects a `tool-start` or a `prompt` with this reason. */
  readonly refusal?: string;
  /** Replacement arguments for a `tool-start`. Never bypasses the CLI's permission prompt. */
  readonly input?: unknown;
  /** On `wake-check`: start a turn with this text. */
  readonly wake?: string;
}

export interface HookReply {
  readonly stdout?: string;
  readonly stderr?: string;
  readonly exitCode?: number;
}
