import type { Environment } from '../src/lib/process/environment.ts';

/**
 * Hooks in the user's settings, for a CLI started without hcom. They are no-ops in an agent that hcom launched, and
 * until `~/.hcom/joined/CONVERSATION_ID` exists. An unparsable settings file is left unchanged, with an error naming
 * it.
 */
export interface SettingsHooks {
  getStatus(request: SettingsRequest): Promise<SettingsStatus>;
  /** Idempotent. */
  add(request: SettingsRequest): Promise<SettingsChange>;
  /** Reverts `add` exactly, and deletes any file that a launch wrote to the CLI's config directory. */
  remove(request: SettingsRequest): Promise<SettingsChange>;
}

export interface SettingsRequest {
  /** Determines the CLI's config directory. */
  readonly env: Environment;
  /** As in `LaunchRequest`. */
  readonly shimPath: string;
  readonly cliDirectory: string;
  readonly approvedCommands: readonly string[];
}

export interface SettingsStatus {
  /** The file that contains the hooks once they are installed. */
  readonly path: string;
  readonly isInstalled: boolean;
}

export interface SettingsChange {
  readonly path: string;
  readonly isChanged: boolean;
  /** A remaining manual step for the user, such as trusting the hooks. */
  readonly advice?: string;
}
