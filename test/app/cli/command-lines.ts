import { split } from 'shlex';
import { findCli } from '../../../hooks/index.ts';
import { bundledWorkflows } from '../../../src/app/cli/commands/workflows/bundled/bundled.ts';
import { parseCommandArgs, splitCommandLine } from '../../../src/app/cli/parse.ts';
import { commandEntries, loadCommand } from '../../../src/app/cli/registry.ts';

/** Returns the arguments of each hcom call in a shell script. */
export function extractHcomCalls(script: string) {
  const wordPattern = /(?:'[^']*'|"[^"]*"|[^\s'"|&;<>()#`])+/.source;
  const callPattern = new RegExp(`(?:^|[|&;(]|\\$ )[ \\t]*hcom((?: +${wordPattern})*)`, 'gm');
  return [...script.replaceAll('\\\n', '').matchAll(callPattern)].map(([, args]) => split(args));
}

/** Throws unless the command exists and accepts the options and operands in `args`. */
export async function assertValidCall(args: string[]) {
  const { words } = splitCommandLine(args);
  const [first = 'dashboard', second] = words[0]?.startsWith('--new') ? [] : words;
  if (words.includes('--help') || first === '--version') return;
  if (/^\d+$/.test(first) || findCli(first))
    return void parseCommandArgs(await loadCommand(commandEntries.get('launch')), '', words);
  if (first === 'run' && bundledWorkflows.has(second))
    return void parseCommandArgs(bundledWorkflows.get(second), `run ${second}`, words.slice(2));
  const title = commandEntries.has(`${first} ${second}`) ? `${first} ${second}` : first;
  if (!commandEntries.has(title)) throw new Error(`there is no command '${title}'`);
  parseCommandArgs(await loadCommand(commandEntries.get(title)), title, words.slice(title.split(' ').length));
}
