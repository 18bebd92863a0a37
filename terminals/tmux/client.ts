import type { Environment } from '../../src/lib/process/environment.ts';
import { GoneError } from '../errors.ts';
import { findProgram } from '../programs.ts';
import { runClient } from '../run-client.ts';
import type { Pane } from '../types.ts';

export type Command = readonly string[];

export interface Server {
  readonly binary: string;
  readonly socket: string;
}

/** tmux rejects a call of 16 kB, and newer versions also reject 1,000 arguments. */
const callLimits = { bytes: 14_000, argumentCount: 900 };
const noServerPattern = /^no server running|^server exited|^error connecting .*\((No such file|Connection refused)/m;

export function findTmux(env: Environment): string {
  const binary = findProgram('tmux', env);
  if (binary) return binary;
  const install = process.platform === 'darwin' ? 'brew install tmux' : 'sudo apt install tmux';
  throw new Error(`tmux is not on PATH. Install version 3.2 or later: ${install}`);
}

export function getServer(pane: Pane): Server {
  return { binary: pane.extra?.binary ?? 'tmux', socket: pane.server };
}

/** Builds the argv of one tmux call. Without `-u`, tmux replaces non-ASCII output with underscores. */
export function buildTmuxArguments({ socket }: Server, commands: readonly Command[]): string[] {
  const words = commands.flatMap((command) => [';', ...command.map((word) => word.replace(/;$/, '\\;'))]);
  return ['-u', '-S', socket, ...words.slice(1)];
}

/** Runs `commands` in as few calls as `callLimits` allows. Stops at the first failure. */
export async function runTmux(server: Server, commands: readonly Command[], input?: string): Promise<string> {
  let output = '';
  for (const chain of splitIntoChains(commands)) {
    const { isOk, stdout, stderr } = await runClient(server.binary, buildTmuxArguments(server, chain), {}, input);
    if (!isOk) throw createTmuxError(stderr);
    output += stdout;
  }
  return output;
}

export function createTmuxError(stderr: string): Error {
  const message = `tmux: ${stderr.trim()}`;
  return noServerPattern.test(stderr) ? new GoneError(message) : new Error(message);
}

export function splitIntoChains(commands: readonly Command[]): Command[][] {
  const chains: Command[][] = [];
  let [bytes, argumentCount] = [Infinity, Infinity];
  for (const command of commands) {
    const size = Buffer.byteLength(command.join(' ')) + 3;
    if (bytes + size > callLimits.bytes || argumentCount + command.length >= callLimits.argumentCount) {
      chains.push([]);
      [bytes, argumentCount] = [0, 0];
    }
    chains.at(-1)?.push(command);
    bytes += size;
    argumentCount += command.length + 1;
  }
  return chains;
}

/** Builds an `if -F` command. The server evaluates `format` and runs a branch atomically. */
export function buildConditional(target: string, format: string, then: Command[], otherwise: Command[] = []): Command {
  const branches = otherwise.length > 0 ? [then, otherwise] : [then];
  return ['if', '-F', '-t', target, format, ...branches.map((branch) => branch.map(quoteCommand).join(' ; '))];
}

/** Escapes `text` for arguments that tmux expands as formats. tmux leaves a run of `#` before `[` unchanged. */
export function escapeFormat(text: string): string {
  return text.replace(/#+\[?/g, (hashes) => (hashes.endsWith('[') ? hashes : hashes + hashes));
}

/** Escapes `text` for an option drawn in a status line or border, where `#[` would start a style. */
export function escapeStyles(text: string): string {
  return text.replaceAll('#', '##');
}

function quoteCommand(command: Command): string {
  return command.map((word) => (/^[\w@-]+$/.test(word) ? word : `"${word.replace(/["$\\~]/g, '\\$&')}"`)).join(' ');
}
