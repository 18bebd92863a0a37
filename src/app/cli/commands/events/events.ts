import { formatEventLines } from '../../../../core/events/format.ts';
import { readLatestPages } from '../../../../core/events/pages.ts';
import { findEvents } from '../../../../core/events/search.ts';
import { findEventsIncludingArchives } from '../../../../core/events/search-archives.ts';
import { EventWatcher, waitForEvent } from '../../../../core/events/watch.ts';
import { waitForCondition } from '../../../../core/runtime/wait.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { type EventRange, listLatestEvents } from '../../../../store/event-search.ts';
import type { LogEvent } from '../../../../store/events.ts';
import { buildEventQuery, type FilterOptions, filterOptions } from '../../../input/event-filters.ts';
import { createSecondsParser, parseNonNegativeInteger } from '../../../input/value-parsers.ts';
import { formatUnknownAgentWarnings, getEventFormat, timedOutLine } from '../../../output/events.ts';
import { printUntilClosed } from '../../broken-pipe.ts';
import type { Command } from '../../command.ts';
import type { CommandContext } from '../../context.ts';

interface Options extends FilterOptions {
  readonly last?: number;
  readonly all?: boolean;
  readonly full?: boolean;
  readonly wait?: number;
  readonly follow?: boolean;
  readonly json?: boolean;
}

const defaultCount = 20;
/** More events would raise the daemon's memory use, so a separate process prints them. */
const maxEventsInDaemon = 2000;

export const command: Command<Options> = {
  usage: ['events [FILTERS] [OPTIONS]', 'events [FILTERS] --wait [SECONDS]', 'events [FILTERS] --follow'],
  summary: 'Show the log, as lines of JSON',
  details:
    'A repeated filter matches any of its values; different filters must all match. --wait prints the newest match ' +
    'of the past 10 seconds or else the next one, and exits 1 on timeout. Invalid SQL exits 2. The columns for --sql: ' +
    'id timestamp type instance data, msg_{from text scope sender_kind delivered_to mentions intent thread ' +
    'reply_to reply_to_local}, status_{val context detail}, life_{action by batch_id reason}, bundle_{id title ' +
    'description extends events files transcript created_by}.',
  options: [
    ['--last <count>', 'how many events (default 20)', parseNonNegativeInteger],
    ['--all', 'search the archives too'],
    ['--full', 'every field, without truncation'],
    ['--wait [seconds]', 'wait for one match (default 60)', createSecondsParser(60)],
    ['--follow', 'keep printing new matches'],
    ['--json', 'ignored: the output is always JSON'],
    ...filterOptions,
  ],
  examples: [
    'hcom events --type message --from luna --last 5',
    'hcom events --idle luna --wait 300',
    `hcom events --follow --sql "status_detail LIKE 'git push%'"`,
  ],
  maxOperands: 0,

  run(context, { options, callerName, getCaller }) {
    if (callerName !== undefined) getCaller();
    const { last = defaultCount, full, json, ...otherOptions } = options;
    if (Object.keys(otherOptions).length > 0 || last > maxEventsInDaemon) return searchAndPrintEvents(context, options);
    // Fast path: scripts poll this form, which needs no query or watcher.
    context.writeStdout(formatEventLines(listLatestEvents(context.runtime.store, last), { isFull: full }));
    return 0;
  },
};

async function searchAndPrintEvents(context: CommandContext, options: Options): Promise<number> {
  const { runtime, writeStdout } = context;
  const { last = defaultCount, all, wait, follow } = options;
  if (follow && (all || wait !== undefined)) throw new HcomError('--follow cannot be combined with --wait or --all.');
  if (all || follow || last > maxEventsInDaemon) context.requireOwnProcess();
  const query = buildEventQuery(runtime.store, options);
  const view = getEventFormat(query, options.full);
  // An archive may hold agents that the log no longer has.
  if (!all) context.writeStderr(formatUnknownAgentWarnings(runtime.store, query));
  if (wait !== undefined) {
    const event = await waitForEvent(runtime, query, { timeoutMs: wait * 1000, signal: context.signal });
    writeStdout(event ? formatEventLines([event], view) : timedOutLine);
    return event ? 0 : 1;
  }

  const watch = new EventWatcher(runtime, query);
  const findInRange = (range: EventRange): Promise<LogEvent[]> =>
    (all ? findEventsIncludingArchives : findEvents)(runtime, query, range);
  const printEvents = async (events: readonly LogEvent[] = []): Promise<void> => {
    const stdout = formatEventLines(events, view);
    return context.isInDaemon ? writeStdout(stdout) : context.writeAndFlush({ stdout });
  };
  return printUntilClosed(async () => {
    for await (const page of readLatestPages(findInRange, watch.startId, last)) await printEvents(page);
    while (follow)
      await printEvents(
        await waitForCondition(runtime, () => watch.readNew(), { timeoutMs: Infinity, signal: context.signal }),
      );
  });
}
