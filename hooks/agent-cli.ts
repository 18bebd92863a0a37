import type { Environment } from '../src/lib/process/environment.ts';
import type { HookProtocol } from './hook-event.ts';
import type { PrintMode } from './print-mode.ts';
import type { SettingsHooks } from './settings-hooks.ts';
import type { Transcripts } from './transcripts.ts';

/** An adapter's state for one agent, opaque to the core. It is stored, so its keys must stay stable across releases. */
export type AdapterState = Readonly<Record<string, string>>;

/** The adapter for one agent CLI. */
export interface AgentCli {
  /** The launch subcommand (`hcom NAME`), and the value of `tool` in JSON output. */
  readonly name: string;
  readonly aliases: readonly string[];
  /** The display name, such as `Claude`. */
  readonly label: string;
  readonly executable: string;
  readonly installCommand: string;
  /** The maximum number of agents per launch. */
  readonly maxCount: number;
  /** Environment variables that the CLI sets for child processes. They identify the CLI, and launches unset them. */
  readonly markers: readonly string[];
  /** The marker variable that holds the conversation id in the agent's shell commands. */
  readonly conversationVariable?: string;
  /** Marker variables that are set inside the CLI's sandbox, where the daemon must not be started. */
  readonly sandboxMarkers?: readonly string[];
  /** The variables that select its configuration directory, which holds its conversations. A resume keeps them. */
  readonly configVariables?: readonly string[];
  /** When started without hcom, the CLI may run in a server shared between panes, so its pane is unknown. */
  readonly sharesServer?: boolean;
  /** CLI-specific config settings whose values select launch arguments. */
  readonly launchSettings?: readonly LaunchSetting[];
  prepareLaunch(request: LaunchRequest): Promise<PreparedLaunch>;
  parseScreen(screen: Screen): ParsedScreen;
  /** Wake routes in order of preference. The core tries the next when one is blocked or times out. */
  getWakePlan(state: WakeState): WakePlan;
  /** Whether the user may have turn-end hooks, which run beside hcom's and can continue the turn. */
  mayHaveTurnEndHooks?(adapterState: AdapterState): boolean;
  /** Absent for a generic CLI, whose status is parsed from the screen and whose messages are pasted. */
  readonly hooks?: HookProtocol;
  /**
   * Returns the arguments for a resume or fork. A flag in `overrides` replaces the same flag in `saved`. One-time
   * arguments in `saved`, such as the prompt or `--resume`, are dropped.
   */
  mergeArgs?(saved: readonly string[], overrides: readonly string[]): string[];
  /** Applies to `saved` arguments what the user changed in the conversation. */
  applySessionSettings?(saved: readonly string[], session: SessionSettings): readonly string[];
  readonly print?: PrintMode;
  /** The directory from which the CLI loads `NAME/SKILL.md` in every project. */
  getSkillsDirectory?(env: Environment): string | Promise<string>;
  /** Both loaders import their module lazily, to keep command start-up fast. */
  loadTranscripts?(): Promise<Transcripts>;
  loadSettingsHooks?(): Promise<SettingsHooks>;
}

/** The values that the agent's hooks last reported. */
export interface SessionSettings {
  readonly model?: string;
  readonly effort?: string;
  readonly permissionMode?: string;
  /** False if an agent could have written them, so that they must not grant anything. */
  readonly isTrusted: boolean;
}

export interface LaunchSetting {
  /** The name `mode` defines the config key `CLI_mode`, which is `launch.CLI.mode` in config.toml. */
  readonly name: string;
  readonly description: string;
  /** Launch arguments by setting value. */
  readonly args: Readonly<Record<string, readonly string[]>>;
}

export interface LaunchRequest {
  /** The CLI's absolute path. */
  readonly executable: string;
  /** The user's arguments, to be passed through unchanged. */
  readonly args: readonly string[];
  readonly directory: string;
  /** The agent's environment. Resolve the CLI's config directory from it, never from `process.env`. */
  readonly env: Environment;
  /** The absolute path of the `hcom` shim, which hooks run as `SHIM hook CLI`. Its directory is first on `env.PATH`. */
  readonly shimPath: string;
  /** A private directory shared by all agents of this CLI. Sandboxed agents cannot write to it. */
  readonly cliDirectory: string;
  /** A private directory for this agent, deleted when the agent stops. */
  readonly agentDirectory: string;
  /** The hcom subcommands to pre-approve, such as `send`. */
  readonly approvedCommands: readonly string[];
  readonly prompt?: string;
  readonly systemPrompt?: string;
  /** The conversation to resume or fork. */
  readonly history?: { readonly conversationId: string; readonly isFork: boolean };
}

export interface PreparedLaunch {
  /** Every argument after the executable. */
  readonly args: readonly string[];
  /** Environment variables to add. */
  readonly env?: Environment;
  /** Set if the id is known before the first hook. */
  readonly conversationId?: string;
  readonly adapterState?: AdapterState;
  /** A prompt that cannot be passed as an argument. The core sends it as the agent's first message. */
  readonly promptAsMessage?: string;
  /** The command that the agent must use to run hcom pre-approved, if it is not `hcom`. */
  readonly command?: string;
}

export interface Screen {
  /** One string per row, with SGR sequences kept. */
  readonly rows: readonly string[];
  readonly width: number;
  /** Zero-based. Some terminals report no cursor: the parser must then work without it or return `unknown`. */
  readonly cursor?: { readonly row: number; readonly column: number; readonly isVisible: boolean };
  readonly title?: string;
}

export type ParsedScreen =
  | {
      /** The main prompt has the focus. */
      readonly view: 'prompt';
      /** Unsent text in the prompt. Empty if the prompt shows only a placeholder or a suggestion. */
      readonly draft: string;
      /** Whether a turn is running; undefined if the screen does not show it. */
      readonly isBusy: boolean | undefined;
      /** The displayed conversation has had no turn, so no hook has reported its id. */
      readonly isNewConversation?: boolean;
      /** The failure of the latest turn, if the screen shows one. Errors of earlier turns are ignored. */
      readonly failure?: 'usage-limit' | 'api-error';
    }
  /** A dialog is waiting for the user. `name` completes "blocked on …", as in `the folder trust dialog`. */
  | { readonly view: 'dialog'; readonly name: string }
  | { readonly view: 'unknown' };

export interface WakeState {
  readonly adapterState: AdapterState;
  readonly conversationId: string | undefined;
  /** The kind of the latest hook event that ended a turn; undefined before the first. */
  readonly lastStopReason: 'turn-end' | 'interrupted' | 'turn-failed' | undefined;
  readonly agentDirectory: string;
}

export interface WakePlan {
  /** `typing` is the core's guarded paste and Enter. An empty list means that the CLI is not ready yet. */
  readonly routes: readonly (WakeRoute | 'typing')[];
  /** Why `typing` is currently the only route. Shown to the sender. */
  readonly limitation?: string;
  /** The delay that the CLI needs between a paste and the Enter that submits it. */
  readonly enterDelayMs: number;
  /** The bytes that submit a prompt, if the user has bound another key than Enter. Called only before typing. */
  readSubmitKey?(): string | undefined;
}

/** A way to start a turn that sends no keystrokes and preserves a draft. */
export interface WakeRoute {
  readonly name: string;
  /** The wake has failed if the prompt hook does not fire within this time. */
  readonly timeoutMs: number;
  /** Runs in the daemon, without the agent's environment. `text` is short and never comes from a sender. */
  wake(text: string): Promise<void>;
}
