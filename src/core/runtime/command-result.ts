import type { Environment } from '../../lib/process/environment.ts';

/** A command that the daemon runs for a caller without a shell. */
export interface LocalCommand {
  readonly argv: readonly string[];
  readonly cwd: string;
  /** Added to the variables that the daemon has. */
  readonly env: Environment;
  readonly timeoutSeconds: number;
  readonly maxMebibytes: number;
}

/** What a command that ran in another process or on another device produced. */
export interface CommandResult {
  readonly exitCode: number;
  /** The output, for display only. */
  readonly stdout: string;
  readonly stderr: string;
  /** The message of the error that ended the command, which `stderr` also shows. */
  readonly errorMessage?: string;
}

/** What a command tells the process that started it, apart from its output. */
export type CommandReport =
  | { readonly kind: 'error'; readonly message: string }
  /** The panes are open. The command goes on to wait until the agents are ready. */
  | { readonly kind: 'launched'; readonly names: readonly string[] };

/** `device` is where it happened, if that is not the caller's own. */
export function formatErrorLine(message: string, device?: string): string {
  return `Error: ${device ? `on ${device}, ` : ''}${message}\n`;
}

export function createFailedResult(errorMessage: string, device?: string): CommandResult {
  return { exitCode: 1, stdout: '', stderr: formatErrorLine(errorMessage, device), errorMessage };
}
