import { findCli } from '../../../../../hooks/index.ts';
import { getDisplayName } from '../../../../core/agents/names.ts';
import { listKnownClis } from '../../../../core/launch/known-clis.ts';
import { configKeys } from '../../../../core/runtime/config/keys.ts';
import { toSingleLine } from '../../../../lib/text/format.ts';
import type { Agent } from '../../../../store/agent-record.ts';
import { listLiveAgents, listStoppedAgents } from '../../../../store/agents.ts';
import type { Command } from '../../command.ts';
import type { CommandContext } from '../../context.ts';
import { splitCommandLine } from '../../parse.ts';

/** The commands that the help lists. */
export interface CommandCatalog {
  readonly titles: readonly string[];
  load(title: string): Promise<Command | undefined>;
}

type Candidate = readonly [word: string, description: string];

const maxStoppedAgents = 50;
const agentOptionPattern = /^--(agent|from|mention|for|as|instance|orphan|idle|blocked|target|ask)$|^-i$/;
/** Commands whose NAME operand is not an existing agent: it is a new agent, a hook, a skill or an archive. */
const nonAgentNameCommandPattern = /^(bridge|worker|hooks|skills|archive)\b/;

/**
 * Lists the candidates that may follow `precedingWords`. They are derived from each command's `usage` and `options`,
 * so they stay in sync.
 */
export async function listCompletionCandidates(
  context: CommandContext,
  catalog: CommandCatalog,
  precedingWords: readonly string[],
  currentWord: string,
): Promise<Candidate[]> {
  if (precedingWords.includes('--')) return [];
  if (precedingWords.at(-1) === '--name') return listNameCandidates(listLiveAgents(context.runtime.store), '');
  const { words } = splitCommandLine(precedingWords[0] === 'help' ? precedingWords.slice(1) : precedingWords);
  const clis = listKnownClis(context.runtime).map(({ name }): Candidate => [name, 'launch']);
  const [first = '', second] = words;
  const listSubcommands = (prefix: string): Candidate[] =>
    catalog.titles.flatMap((title) => {
      const word = title.slice(prefix.length);
      return title.startsWith(prefix) && !word.includes(' ') && word !== 'launch' ? [[word, ''] as const] : [];
    });
  const isCount = /^\d+$/.test(first);
  if (words.length === 0 && !currentWord.startsWith('-')) return [...listSubcommands(''), ...clis];
  if (isCount && words.length === 1) return clis;

  const isLaunch = isCount || findCli(first) !== undefined || clis.some(([name]) => name === first);
  const titles = isLaunch ? ['launch'] : [`${first} ${second}`, first || 'dashboard'];
  const title = titles.find((candidate) => catalog.titles.includes(candidate));
  const command = title && (await catalog.load(title));
  if (!command) return [];
  const previous = words.at(-1) ?? '';
  const flags = listOptionCandidates(command).find(([flags]) => flags.split(/[ ,]+/).includes(previous))?.[0];
  if (flags?.includes('<')) return listValueCandidates(context, previous, flags);
  if (currentWord.startsWith('-'))
    return listOptionCandidates(command).map(([flags, description]) => [
      /--[\w-]+/.exec(flags)?.[0] ?? flags.slice(0, 2),
      description,
    ]);
  const isFirstOperand = words.length === title.split(' ').length;
  return [
    ...(isFirstOperand ? listSubcommands(`${title} `) : []),
    ...(title === 'run' && isFirstOperand ? await listWorkflowCandidates() : []),
    ...listOperandCandidates(context, title, command, isFirstOperand, currentWord),
  ];
}

function listOptionCandidates({ options = [] }: Command): Candidate[] {
  const commandOptions = options.map(([flags, description]): Candidate => [flags, description]);
  return [...commandOptions, ['--name <name>', 'which agent is calling'], ['--help', '']];
}

/** Imports the workflows lazily, so that the daemon does not load them for other completions. */
async function listWorkflowCandidates(): Promise<Candidate[]> {
  const { bundledWorkflows } = await import('../workflows/bundled/bundled.ts');
  return [...bundledWorkflows].map(([name, { summary }]) => [name, summary]);
}

function listValueCandidates({ runtime }: CommandContext, option: string, flags: string): Candidate[] {
  if (flags.includes('<tag>')) return listTagCandidates(listLiveAgents(runtime.store), '');
  if (flags.includes('<cli>')) return listKnownClis(runtime).map(({ name }) => [name, '']);
  return agentOptionPattern.test(option) ? listNameCandidates(listLiveAgents(runtime.store), '') : [];
}

function listOperandCandidates(
  { runtime }: CommandContext,
  title: string,
  command: Command,
  isFirst: boolean,
  currentWord: string,
): Candidate[] {
  const forms = command.usage.map((form) => form.slice(title.length).replace(/-[\w-]+ \[?[A-Z]+(\|self)?/g, ''));
  const usage = forms.join(' ');
  const live = listLiveAgents(runtime.store);
  const agents = title === 'r' ? listStoppedAgents(runtime.store, maxStoppedAgents) : live;
  const filterByUsage = (pattern: RegExp, candidates: Candidate[]): Candidate[] =>
    pattern.test(usage) ? candidates : [];
  // The literal words among a usage line's first alternatives, as in `hub [status|start]`.
  const literalWords = forms.flatMap(
    (form) =>
      form
        .trim()
        .split(' ')[0]
        ?.match(/(?<![\w:-])[a-z]+(?![\w:-])/g) ?? [],
  );
  // Base names are offered only after the first character; otherwise every tagged agent would be listed twice.
  const untagged = agents.map((agent) => ({ ...agent, tag: undefined }));
  const listAddresses = (prefix: string): Candidate[] =>
    listNameCandidates(currentWord.length > prefix.length ? [...agents, ...untagged] : agents, prefix);
  return [
    ...filterByUsage(/@(TARGET|NAME)/, [...listAddresses('@'), ...listTagCandidates(live, '@'), ['@all', 'everyone']]),
    ...filterByUsage(/(?<!@)\b(NAME|AGENT)\b/, nonAgentNameCommandPattern.test(title) ? [] : listAddresses('')),
    ...filterByUsage(/\bCLI\b/, title === 'launch' ? [] : listKnownClis(runtime).map(({ name }) => [name, ''])),
    ...filterByUsage(/tag:/, listTagCandidates(agents, 'tag:')),
    ...filterByUsage(/@TAG/, listTagCandidates(agents, '@')),
    ...filterByUsage(/\bKEY\b/, isFirst ? configKeys.map(({ name, description }) => [name, description]) : []),
    ...(isFirst ? literalWords.map((word): Candidate => [word, '']) : []),
  ];
}

function listNameCandidates(agents: readonly Agent[], prefix: string): Candidate[] {
  return agents.filter(hasShellSafeName).map((agent) => [prefix + getDisplayName(agent), toSingleLine(agent.tool, 20)]);
}

function listTagCandidates(agents: readonly Agent[], prefix: string): Candidate[] {
  return agents.flatMap(({ tag, kind }) => (tag && kind !== 'remote' ? [[prefix + tag, 'tag'] as const] : []));
}

/** A remote agent's name is untrusted, and completion inserts it into the user's command line. */
function hasShellSafeName(agent: Agent): boolean {
  return /^[\w:-]+$/.test(getDisplayName(agent));
}
