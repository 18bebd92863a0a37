import { createReadStream, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Caller, isRestricted } from '../../core/agents/caller.ts';
import { listTaggedAgents, resolveAgentName } from '../../core/agents/lookup.ts';
import { userName } from '../../core/agents/names.ts';
import { resolveSendablePath } from '../../core/messaging/attachments.ts';
import { assertBodySize, decodeBody, maxBodyBytes } from '../../core/messaging/body.ts';
import { parseMentions } from '../../core/messaging/recipients.ts';
import { readAtMost } from '../../lib/async/read-stream.ts';
import { HcomError } from '../../lib/errors.ts';
import type { Invocation } from './command.ts';
import type { CommandContext } from './context.ts';

export interface BodyOptions {
  readonly stdin?: boolean;
  readonly file?: string;
  readonly base64?: string;
}

/** Separates the targets of `hcom send` from its text, and reads the text from the selected source. */
export async function readTargetsAndText(
  context: CommandContext,
  invocation: Invocation<BodyOptions>,
): Promise<{ targets: string[]; text: string }> {
  const { options, operands, trailingArgs } = invocation;
  // `@$NAME` with an unset variable would otherwise be broadcast as text.
  if (operands.includes('@')) throw new HcomError("the target '@' has no name. Write @name, or @all for everyone.");
  const isTarget = (word: string): boolean => /^@\S+$/.test(word);
  const targets = operands.filter(isTarget).map((word) => word.slice(1));
  const words = operands.filter((word) => !isTarget(word));
  const sources = [trailingArgs, options.stdin, options.file, options.base64].filter((source) => source !== undefined);
  if (sources.length > 1)
    throw new HcomError('pass the text in one way only: after --, or by --stdin, --file or --base64.');
  if (words.length > 1 - sources.length) {
    throw new HcomError(
      `unexpected argument '${words.slice(0, 5).join(' ')}'. Targets start with @, and text goes after --: hcom send @name -- 'text'`,
    );
  }
  if (targets.length === 0 && words[0]) assertNotTargetName(context, words[0]);
  const text = words[0] ?? (await readMessageText(context, invocation));
  return {
    targets: targets.length === 0 && trailingArgs === undefined && words.length === 1 ? parseMentions(text) : targets,
    text,
  };
}

/** `git diff | hcom send ci` would otherwise broadcast the text "ci". */
function assertNotTargetName({ runtime: { store } }: CommandContext, word: string): void {
  if (!/^[\w:-]{1,200}$/.test(word)) return;
  if (word.toLowerCase() !== userName && !resolveAgentName(store, word) && listTaggedAgents(store, word).length === 0)
    return;
  throw new HcomError(
    `'${word}' is a name, and a target starts with @: hcom send @${word}. To send it as text, put it after --. Nothing was sent.`,
  );
}

async function readMessageText(
  context: CommandContext,
  { options, trailingArgs, getCaller }: Invocation<BodyOptions>,
): Promise<string> {
  if (trailingArgs) {
    // Agents append `--name NAME` to every command, even after `--`, where it would become message text.
    const endsWithOwnName = trailingArgs.at(-2) === '--name' && trailingArgs.at(-1) === getCaller().agent?.name;
    return (endsWithOwnName ? trailingArgs.slice(0, -2) : trailingArgs).join(' ');
  }
  if (options.file !== undefined)
    return decodeBody(await readBodyFile(context, getCaller(), options.file), options.file);
  if (options.base64 !== undefined) {
    if (!/^[\w+/\s-]*=?=?$/.test(options.base64.trimEnd())) throw new HcomError('the value of --base64 is not base64.');
    return decodeBody(Buffer.from(options.base64, 'base64'), 'the value of --base64');
  }
  if (context.isStdinTerminal && !options.stdin) return '';
  return decodeBody(await context.readStdin(maxBodyBytes + 1), 'standard input');
}

async function readBodyFile(context: CommandContext, caller: Caller, inputPath: string): Promise<Buffer> {
  // Paths under /dev and /proc refer to the caller's file descriptors, which the daemon does not have.
  const isStream = /^\/(dev|proc)\//.test(resolve(context.cwd, inputPath)) && !isRestricted(caller);
  const path = isStream ? resolve(context.cwd, inputPath) : resolveSendablePath(caller, context, inputPath);
  if (isStream || !statSync(path).isFile()) context.requireOwnProcess();
  const stat = statSync(path);
  if (stat.isDirectory()) throw new HcomError(`${inputPath} is a directory. --file takes a text file.`);
  assertBodySize(stat.size);
  return stat.isFile() ? readFileSync(path) : readAtMost(createReadStream(path), maxBodyBytes + 1);
}
