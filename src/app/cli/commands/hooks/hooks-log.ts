import { requireAgent } from '../../../../core/agents/lookup.ts';
import { type HookLogEntry, listHookLogEntries } from '../../../../features/user-hooks/hook-log.ts';
import { toSingleLine } from '../../../../lib/text/format.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import { formatTable } from '../../../../lib/text/table.ts';
import { parseNonNegativeInteger } from '../../../input/value-parsers.ts';
import type { Command } from '../../command.ts';

interface Options {
  readonly agent?: string;
  readonly last?: number;
  readonly json?: boolean;
}

export const command: Command<Options> = {
  usage: ['hooks log [NAME] [OPTIONS]'],
  summary: "Show what the built-in hooks recorded, and your hooks' denials, warnings and failures",
  options: [
    ['--agent <name>', "one agent's entries"],
    ['--last <count>', 'how many entries (default 40)', parseNonNegativeInteger],
    ['--json', 'one line of JSON for each entry'],
  ],
  examples: ['hcom hooks log', 'hcom hooks log tool-audit --agent luna', 'hcom hooks log turn-stats --json'],
  maxOperands: 1,

  run({ runtime: { store }, writeStdout, writeStderr }, { options: { agent, last = 40, json }, operands: [hook] }) {
    const entries = listHookLogEntries(store, { hook, agent: agent && requireAgent(store, agent).name, last });
    if (json) writeStdout(entries.map((entry) => `${stringifySorted(entry)}\n`).join(''));
    else if (entries.length > 0) writeStdout(formatTable(entries.map(toTableRow)));
    else writeStderr('No matching hook log entries. For the hook names, see: hcom hooks list\n');
    return 0;
  },
};

function toTableRow({ timestamp, agent, hook, text }: HookLogEntry): string[] {
  return [timestamp.slice(0, 19), agent, hook, text].map((cell) => toSingleLine(cell, 300));
}
