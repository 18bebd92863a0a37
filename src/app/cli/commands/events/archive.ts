import { statSync } from 'node:fs';
import { type Archive, listArchives, selectArchive } from '../../../../core/events/archives.ts';
import { formatEventSummary } from '../../../../core/events/format.ts';
import { findEventsInFile } from '../../../../core/events/search.ts';
import { queryUserRows } from '../../../../core/events/sql/run.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { isPathWithin, resolveRealPath } from '../../../../lib/fs/real-path.ts';
import { formatCount, toSingleLine } from '../../../../lib/text/format.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import { formatTable } from '../../../../lib/text/table.ts';
import { summarizeDatabase } from '../../../../store/archive.ts';
import { fullIdRange } from '../../../../store/event-search.ts';
import { unescapeSql } from '../../../input/event-filters.ts';
import { createChoiceParser, parseNonNegativeInteger, parseOperand } from '../../../input/value-parsers.ts';
import type { Command } from '../../command.ts';

interface Options {
  readonly here?: boolean;
  readonly sql?: string;
  readonly last?: number;
  readonly json?: boolean;
}

export const command: Command<Options> = {
  usage: ['archive [--here]', 'archive N|NAME [agents] [OPTIONS]'],
  summary: 'List the archives, or read the events or agents of one',
  details:
    'A reset creates an archive named session-TIME; the newest is number 1. Old status events move to ' +
    'status-MONTH automatically. hcom events --all searches all archives.',
  options: [
    ['--here', 'only archives with an agent that worked in this directory'],
    [
      '--sql <condition>',
      'as for events; for agents: name tag tool status directory session_id transcript_path',
      unescapeSql,
    ],
    ['--last <count>', 'how many events (default 20) or agents (default all)', parseNonNegativeInteger],
    ['--json', 'print JSON'],
  ],
  examples: ['hcom archive', 'hcom archive 1 agents', `hcom archive 1 --sql "msg_from = 'luna'" --json`],
  maxOperands: 2,

  async run({ runtime, cwd, writeStdout }, { options, operands: [selector, tableName = 'events'] }) {
    const realCwd = resolveRealPath(cwd);
    const hasAgentUnderCwd = ({ database }: Archive): boolean =>
      summarizeDatabase(database).directories.some((directory) => isPathWithin(resolveRealPath(directory), realCwd));
    const archives = listArchives(runtime.paths).filter((archive) => !options.here || hasAgentUnderCwd(archive));
    if (selector === undefined) {
      if (options.sql !== undefined) throw new HcomError('--sql needs an archive. For all of them: hcom events --all');
      writeStdout(formatArchiveList(archives, options));
    } else {
      const formatRows =
        parseOperand(tableName, createChoiceParser('events', 'agents')) === 'agents'
          ? formatArchivedAgents
          : formatArchivedEvents;
      writeStdout(await formatRows(selectArchive(archives, selector), options));
    }
    return 0;
  },
};

function formatArchiveList(archives: readonly Archive[], { json }: Options): string {
  const fields = archives.map(({ name, directory, database }, index) => {
    const { events, agents } = summarizeDatabase(database);
    return {
      index: index + 1,
      name,
      path: directory,
      created: statSync(database).mtimeMs / 1000,
      events,
      instances: agents,
    };
  });
  if (json) return `${stringifySorted({ archives: fields, count: fields.length })}\n`;
  const rows = fields.map((entry) => [
    `${entry.index}.`,
    entry.name,
    formatCount(entry.events, 'event'),
    formatCount(entry.instances, 'agent'),
  ]);
  return formatTable(rows) || 'No archives.\n';
}

async function formatArchivedEvents({ database }: Archive, { sql, last = 20, json }: Options): Promise<string> {
  const events = (await findEventsInFile(database, { sql }, { ...fullIdRange, limit: last, from: 'newest' })).reverse();
  if (json) return `${stringifySorted(events)}\n`;
  return (
    events.map((event) => `${event.timestamp.slice(0, 19)} ${formatEventSummary(event)}\n`).join('') || 'No events.\n'
  );
}

async function formatArchivedAgents({ database }: Archive, { sql, last = -1, json }: Options): Promise<string> {
  const query = { view: 'agents_v', condition: ['1'], expression: sql, order: 'created_at DESC', limit: last } as const;
  const agents = await queryUserRows<Record<string, string | null>>(database, query);
  if (json) return `${stringifySorted(agents)}\n`;
  const columns = ['name', 'tag', 'tool', 'status', 'directory', 'session_id'];
  const rows = agents.map((agent) => columns.map((column) => toSingleLine(agent[column] ?? '-', 500)));
  return rows.length > 0 ? formatTable([columns.map((column) => column.toUpperCase()), ...rows]) : 'No agents.\n';
}
