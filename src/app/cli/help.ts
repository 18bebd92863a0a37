import { Help } from 'commander';
import { agentClis } from '../../../hooks/index.ts';
import { remoteCommandPolicies } from '../../features/relay/remote-command-policies.ts';
import { formatTable } from '../../lib/text/table.ts';
import type { Command, CommandSections } from './command.ts';

const maxLineWidth = 80;

type HelpRow = readonly [term: string, description: string, ...rest: unknown[]];

const quickStartRows: readonly HelpRow[] = [
  ['hcom [N] CLI [--tag T] [ARGS…]', 'launch agents; try: hcom 2 claude --tag dev'],
  ["hcom send @NAME -- 'TEXT'", 'message an agent, a tag or @all'],
  ['hcom, hcom list', 'the dashboard, or the list of agents'],
  ['hcom term|transcript NAME', "an agent's screen, or its conversation"],
  ['hcom kill NAME|tag:T|all', 'terminate agents and close their panes'],
  ['hcom r|f NAME', 'resume an agent, or fork it'],
  ['hcom start', 'join from an agent that hcom did not launch'],
];

/** `forwardCommand` removes this option before the command's options are parsed. */
const deviceOption: HelpRow = ['--device <name>', 'run it on another device; see hcom relay --help'];

export function formatTopLevelHelp(sections: CommandSections): string {
  const groups = Object.entries(sections).map(([heading, section]): HelpRow => {
    const names = Object.keys(section).filter((name) => !name.includes(' ') && name !== 'launch');
    return [heading, names.join(' ')];
  });
  return `hcom: coding agents that message, watch, spawn and kill each other

${formatTwoColumns(quickStartRows)}
${formatTwoColumns([...groups, ['CLIs', agentClis.map(({ name }) => name).join(' ')]])}
With any command, --name NAME says which agent or script is calling.
Each command and CLI has --help. If something is wrong, run: hcom status
`;
}

export function formatCommandHelp(title: string, command: Command, sections: CommandSections): string {
  const titles = Object.values(sections).flatMap(Object.keys);
  const subcommands = titles.filter((name) => name.startsWith(`${title} `)).map((name) => name.slice(title.length + 1));
  const options = [...(command.options ?? []), ...(remoteCommandPolicies.has(title) ? [deviceOption] : [])];
  const paragraphs = [
    `${wrapText(command.summary)}\n`,
    `Usage:\n${command.usage.map((form) => `  hcom ${form}\n`).join('')}`,
    command.details && `${wrapText(command.details)}\n`,
    options.length > 0 && `Options:\n${formatTwoColumns(options)}`,
    `Examples:\n${command.examples.map(wrapShellExample).join('')}`,
    subcommands.length > 0 && `${wrapText(`Subcommands, each with --help: ${subcommands.join(', ')}`)}\n`,
  ];
  return paragraphs.filter(Boolean).join('\n');
}

/** Wraps a long example before an option, with a shell line continuation. */
function wrapShellExample(example: string): string {
  const line = `  ${example}`;
  const breakIndex = line.length > maxLineWidth ? line.lastIndexOf(' --', maxLineWidth - ' \\'.length) : -1;
  if (breakIndex <= line.search(/\S/)) return `${line}\n`;
  return `${line.slice(0, breakIndex)} \\\n${wrapShellExample(` ${line.slice(breakIndex)}`)}`;
}

/** Formats two columns, and wraps the text of the second. */
function formatTwoColumns(rows: readonly HelpRow[]): string {
  const indent = Math.max(...rows.map(([term]) => term.length)) + 4;
  const wrapRow = ([term, description]: HelpRow): string[][] =>
    wrapText(description, maxLineWidth - indent)
      .split('\n')
      .map((line, index) => [index === 0 ? `  ${term}` : '', line]);
  return formatTable(rows.flatMap(wrapRow));
}

function wrapText(text: string, columns = maxLineWidth): string {
  return new Help().boxWrap(text, columns);
}
