import type { Environment } from '../src/lib/process/environment.ts';

/** Reads a CLI's saved conversations. Unknown records and a partially written last line are skipped. */
export interface Transcripts {
  /** Yields the selected exchanges, oldest first. Rejects if the transcript cannot be read. */
  readExchanges(source: TranscriptSource, selection: Selection): AsyncIterable<Exchange>;
  /** Returns the conversation's usage, excluding what a fork inherited from its parent. */
  readUsage(source: TranscriptSource): Promise<Usage>;
  /** Returns the latest compaction summary, for a CLI whose hook payload lacks it. */
  readSummary?(source: TranscriptSource): Promise<string | undefined>;
  /** Finds a conversation by id or title, including those started without hcom. */
  find(idOrTitle: string, env: Environment): Promise<Conversation | undefined>;
  /** Lists all saved conversations, newest first. */
  list(env: Environment): Promise<TranscriptFile[]>;
}

export interface TranscriptFile {
  readonly conversationId: string;
  readonly path: string;
}

export interface TranscriptSource extends TranscriptFile {
  /** A private cache directory for index files. It is created on demand, and may be emptied at any time. */
  readonly indexDirectory?: string;
}

export interface Conversation extends TranscriptFile {
  /** The conversation's working directory. */
  readonly directory: string | undefined;
}

/** Positions are 1-based, and `from` and `to` are inclusive. */
export type Selection = { readonly last: number } | { readonly from: number; readonly to: number };

/** One prompt and the agent's replies and tool calls for it. */
export interface Exchange {
  readonly position: number;
  /** The prompt, followed by any messages or typed text received during the turn. */
  readonly user: string;
  /** The agent's reply text. */
  readonly action: string;
  /** The paths in the inputs of its tool calls. */
  readonly files: readonly string[];
  /** ISO 8601. */
  readonly timestamp: string;
  readonly tools: readonly ToolUse[];
  readonly edits: readonly { readonly file: string; readonly diff: string }[];
  readonly errors: readonly { readonly tool: string; readonly content: string }[];
  readonly endedOnError: boolean;
  /** The CLI recorded an interruption, and so kept the prompt in the conversation. */
  readonly wasInterrupted?: boolean;
}

export interface ToolUse {
  readonly name: string;
  readonly isError: boolean;
  readonly file?: string;
  readonly command?: string;
}

export interface Usage {
  /** Includes `cachedTokens`. */
  readonly inputTokens: number;
  readonly cachedTokens: number;
  /** Includes `reasoningTokens`. */
  readonly outputTokens: number;
  readonly reasoningTokens: number;
  /** The context size at the latest request. */
  readonly contextTokens?: number;
  /** If the transcript lacks it, hooks may report it as `HookMetadata.contextWindow`. */
  readonly contextWindow?: number;
  /** Set only if the CLI reports it. */
  readonly costUsd?: number;
}
