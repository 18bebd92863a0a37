import { agentClis, answerRustHook, findCli } from '../../../hooks/index.ts';
import { type Caller, identifyCaller } from '../../core/agents/caller.ts';
import { formatErrorLine } from '../../core/runtime/command-result.ts';
import { version } from '../../core/runtime/package.ts';
import { authorizeRemoteCommand, mayBeRemoteCommand } from '../../features/relay/remote-command-policies.ts';
import { getErrorCode, getErrorMessage, HcomError } from '../../lib/errors.ts';
import { explainStoreError } from '../../store/open.ts';
import type { CommandEntry } from './command.ts';
import { formatCommandHint, formatSubcommandHint } from './command-suggestions.ts';
import { type CommandContext, NeedsOwnProcessError } from './context.ts';
import { formatCommandHelp, formatTopLevelHelp } from './help.ts';
import { parseCommandArgs, splitCommandLine } from './parse.ts';
import { commandEntries, commandSections, loadCommand } from './registry.ts';

interface Route {
  readonly title: string;
  readonly entry: CommandEntry;
  readonly words: readonly string[];
}

/** Runs the command that `context.argv` names, reports its failure, and returns the exit code. */
export async function dispatchCommand(context: CommandContext): Promise<number> {
  try {
    return await parseAndRunCommand(context);
  } catch (thrown) {
    if (thrown instanceof NeedsOwnProcessError) throw thrown;
    if (context.signal.aborted) return 130;
    // An upgrade has replaced the daemon's modules on disk.
    if (getErrorCode(thrown) === 'ERR_MODULE_NOT_FOUND') context.requireOwnProcess();
    const error = explainStoreError(thrown, () => context.runtime.paths.database);
    const message = getErrorMessage(error);
    context.report?.({ kind: 'error', message });
    context.writeStderr(formatErrorLine(message, context.env.HCOM_REMOTE_SUFFIX) + formatSubcommandHint(context.argv));
    return error instanceof HcomError ? error.exitCode : 1;
  }
}

async function parseAndRunCommand(context: CommandContext): Promise<number> {
  const { words: allWords, trailingArgs, callerName, isConfirmed } = splitCommandLine(context.argv);
  const [first = ''] = allWords;
  if (['-v', '--version'].includes(first)) return printText(context, `hcom ${version}\n`);
  if (['-h', '--help', 'help'].includes(first) && allWords.length === 1)
    return printText(context, formatTopLevelHelp(commandSections));
  const rustHookResponse = commandEntries.has(first) ? undefined : answerRustHook(allWords);
  if (rustHookResponse !== undefined && !isLaunch(context, first)) return printText(context, rustHookResponse);
  const { title, entry, words } = resolveRoute(context, first === 'help' ? [...allWords.slice(1), '--help'] : allWords);
  // A remote caller must not bypass the relay's allowlist with arguments that select a subcommand.
  if ((context.env.HCOM_REMOTE_COMMAND ?? title) !== title)
    throw new HcomError(`'${title}' is not the requested remote command '${context.env.HCOM_REMOTE_COMMAND}'.`);
  if (entry.needsOwnProcess) context.requireOwnProcess();
  const command = await loadCommand(entry);
  const helpWords = command.forwardsHelpOption ? words.slice(0, 1) : words;
  if (helpWords.includes('--help') || helpWords.includes('-h'))
    return printText(context, formatCommandHelp(title, command, commandSections));
  let cachedCaller: Caller | undefined;
  const getCaller = (): Caller => {
    cachedCaller ??= identifyCaller(context.runtime.store, context, callerName);
    return cachedCaller;
  };
  const runLocally = (localWords: readonly string[]): number | Promise<number> => {
    const parsed = parseCommandArgs(command, title, localWords);
    if (context.env.HCOM_REMOTE_COMMAND) {
      const isUser = identifyCaller(context.runtime.store, context).agent?.kind !== 'remote';
      authorizeRemoteCommand(context.runtime.paths, title, { options: parsed.options, callerName, isUser });
    }
    return command.run(context, {
      ...parsed,
      trailingArgs,
      callerName,
      isConfirmed,
      sections: commandSections,
      getCaller,
    });
  };
  if (!mayBeRemoteCommand(title, words) || context.env.HCOM_REMOTE_COMMAND) return runLocally(words);
  return (await import('./forward.ts')).forwardCommand(context, {
    title,
    command,
    words,
    trailingArgs,
    callerName,
    isConfirmed,
    runLocally,
  });
}

function resolveRoute(context: CommandContext, words: readonly string[]): Route {
  const [first = 'dashboard', second] = words;
  if (first === '--new-terminal') return resolveRoute(context, ['dashboard', ...words]);
  const candidates: [title: string, words: readonly string[]][] = [
    [`${first} ${second}`, words.slice(2)],
    [first, words.slice(1)],
  ];
  if (!commandEntries.has(first) && isLaunch(context, first)) candidates.push(['launch', words]);
  for (const [title, remainingWords] of candidates) {
    const entry = commandEntries.get(title);
    if (entry) return { title, entry, words: remainingWords };
  }
  // The installed version may be newer than the daemon's, and have this command.
  context.requireOwnProcess();
  const names = [...commandEntries.keys(), ...agentClis.map(({ name }) => name)];
  throw new HcomError(`unknown command '${first}'.${formatCommandHint(first, names)} See: hcom --help`);
}

function isLaunch(context: CommandContext, word: string): boolean {
  if (/^\d+$/.test(word) || findCli(word)) return true;
  return /^\w[\w-]*$/.test(word) && context.runtime.config.getValueAtPath(`cli.${word}`) !== undefined;
}

function printText(context: CommandContext, text: string): number {
  context.writeStdout(text);
  return 0;
}
