import { InvalidArgumentError } from 'commander';
import { lifecycleActions } from '../../core/agents/lifecycle-events.ts';
import { resolveAgentName } from '../../core/agents/lookup.ts';
import { toFilterFlag } from '../../core/events/format.ts';
import { HcomError } from '../../lib/errors.ts';
import type { EventFilter, EventQuery } from '../../store/event-filter.ts';
import { formatTimestamp } from '../../store/events.ts';
import type { Store } from '../../store/store.ts';
import type { OptionSpec } from './option-spec.ts';
import { createChoiceParser, createRepeatableParser, parseField } from './value-parsers.ts';

export interface FilterOptions extends EventFilter {
  readonly idle?: readonly string[];
  readonly blocked?: readonly string[];
  readonly sql?: readonly string[];
}

const maxValuesPerFilter = 100;
const maxValueLength = 10_000;

const statuses = ['launching', 'listening', 'active', 'blocked', 'inactive', 'error'];

/** Each group applies to one event type, so filters from two groups cannot be combined. */
const filterGroups = [
  ['status', 'context', 'cmd', 'file', 'idle', 'blocked', 'collision'],
  ['from', 'mention', 'intent', 'thread', 'replyTo'],
  ['action'],
] as const;

/** The options of every command that filters events. */
export const filterOptions: readonly OptionSpec[] = [
  ['--agent <name>', "one agent's events", createRepeatableParser(parseFilterText)],
  [
    '--type <type>',
    'message, status, life, bundle or hook',
    createRepeatableParser(createChoiceParser('message', 'status', 'life', 'bundle', 'hook')),
  ],
  ['--after <time>', 'from this time on; UTC, unless it has an offset', createRepeatableParser(parseTimestampOption)],
  ['--before <time>', 'before this time', createRepeatableParser(parseTimestampOption)],
  [
    '--status <status>',
    'listening, active, blocked or inactive',
    createRepeatableParser(createChoiceParser(...statuses)),
  ],
  ['--context <pattern>', "the reason of a status, such as 'tool:*'", createRepeatableParser(parseFilterText)],
  [
    '--cmd <pattern>',
    'shell commands that contain TEXT, start with ^TEXT or are =TEXT',
    createRepeatableParser(parseFilterText),
  ],
  [
    '--file <pattern>',
    "edits of a path that contains TEXT or matches a glob such as '*.py'",
    createRepeatableParser(parseFilterText),
  ],
  ['--idle <name>', 'this agent went idle', createRepeatableParser(parseFilterText)],
  ['--blocked <name>', 'this agent needs the user', createRepeatableParser(parseFilterText)],
  ['--collision', 'two agents edited one file within 30 seconds'],
  ['--from <name>', 'messages from this sender', createRepeatableParser(parseFilterText)],
  ['--mention <name>', 'messages that name this recipient', createRepeatableParser(parseFilterText)],
  [
    '--intent <intent>',
    'request, inform or ack',
    createRepeatableParser(createChoiceParser('request', 'inform', 'ack')),
  ],
  ['--thread <name>', 'messages in this thread', createRepeatableParser(parseFilterText)],
  ['--reply-to <id>', 'replies to this message', createRepeatableParser((id) => parseFilterText(id.replace(/^#/, '')))],
  [
    '--action <action>',
    'created, started, ready, stopped, launch_failed…',
    createRepeatableParser(createChoiceParser(...lifecycleActions)),
  ],
  ['--sql <condition>', "SQLite's WHERE over events_v; or stopped:NAME", createRepeatableParser(parseFilterText)],
];

/** Builds a query from the filters that are set in `options`, resolving agent names to base names. */
export function buildEventQuery(store: Store, options: FilterOptions): EventQuery {
  assertSingleFilterGroup(options);
  const { type, after, before, context, cmd, file, collision, intent, thread, replyTo, action } = options;
  const { agent = [], status = [], idle = [], blocked = [] } = options;
  const resolveBaseName = (inputName: string): string => {
    const name = inputName.replace(/^@/, '');
    return resolveAgentName(store, name)?.name ?? name;
  };
  const query = {
    agent: [...agent, ...idle, ...blocked].map(resolveBaseName),
    status: [...status, ...idle.map(() => 'listening'), ...blocked.map(() => 'blocked')],
    from: options.from?.map(resolveBaseName),
    mention: options.mention?.map(resolveBaseName),
    ...{ type, after, before, context, cmd, file, intent, thread, replyTo, action },
  };
  const presentFilters = Object.entries(query).flatMap(([field, values]) =>
    values?.length ? [[field, toUniqueSortedValues(values)]] : [],
  );
  const conditions = (options.sql ?? []).map((sql) => expandSql(sql, resolveBaseName));
  const sql = conditions.length > 1 ? conditions.map((condition) => `(${condition})`).join(' AND ') : conditions[0];
  return { ...Object.fromEntries(presentFilters), ...(collision && { collision }), ...(sql && { sql }) };
}

/** Builds a query from the names and values of an HTTP or MCP request, validated as the options of those names are. */
export function parseEventFilters(
  store: Store,
  filters: readonly (readonly [name: string, value: string])[],
): EventQuery {
  const options: Record<string, string[]> = {};
  for (const [name, value] of filters) {
    const [, , parse] = filterOptions.find(([flags]) => flags.startsWith(`--${name} `)) ?? [];
    const values = parseField(`the filter ${name}`, value, parse as (value: string) => string[]) ?? [];
    options[name] = [...(options[name] ?? []), ...values];
  }
  return buildEventQuery(store, options);
}

/** An interactive shell leaves its backslash in `\!=`. */
export function unescapeSql(sql: string): string {
  return sql.replaceAll('\\!', '!');
}

function expandSql(sql: string, resolveBaseName: (name: string) => string): string {
  const stopped = /^stopped:([\w:-]+)$/.exec(sql)?.[1];
  return stopped
    ? `type = 'life' AND instance = '${resolveBaseName(stopped)}' AND life_action = 'stopped'`
    : unescapeSql(sql);
}

function assertSingleFilterGroup(options: FilterOptions): void {
  const [first, second] = filterGroups.flatMap((group) => group.find((field) => options[field]) ?? []);
  if (!first || !second) return;
  throw new HcomError(
    `${toFilterFlag(first)} and ${toFilterFlag(second)} select different types of event, so nothing can match both. ` +
      'Use two commands, or --sql with OR.',
  );
}

function toUniqueSortedValues(values: readonly string[]): string[] {
  const sorted = [...new Set(values)].sort();
  if (sorted.length <= maxValuesPerFilter) return sorted;
  throw new HcomError(`a filter takes up to ${maxValuesPerFilter} values. Use --sql with IN (…).`);
}

/** An empty value is nearly always a script's unset variable, and would match everything or nothing. */
function parseFilterText(value: string): string {
  if (value.trim() !== '' && value.length <= maxValueLength) return value;
  throw new InvalidArgumentError(`Expected 1 to ${maxValueLength} characters.`);
}

function parseTimestampOption(value: string): string {
  const [, day, time = '00:00', zone = 'Z'] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/i.exec(value.trim()) ?? [];
  const parsed = day ? Date.parse(`${day}T${time}${zone}`) : Number.NaN;
  // `Date` rolls an invalid day, such as 30 February, over into the next month.
  if (!Number.isNaN(parsed) && new Date(`${day}`).getUTCDate() === Number(day?.slice(-2)))
    return formatTimestamp(parsed);
  throw new InvalidArgumentError('Expected a time such as 2027-01-02 or 2027-01-02T13:10:32.');
}
