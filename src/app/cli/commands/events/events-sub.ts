import { userName } from '../../../../core/agents/names.ts';
import { describeQuery, listSubscriptionEntries } from '../../../../features/subscriptions/listing.ts';
import { subscribe } from '../../../../features/subscriptions/subscribe.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { toSingleLine } from '../../../../lib/text/format.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import { formatTable } from '../../../../lib/text/table.ts';
import { buildEventQuery, type FilterOptions, filterOptions } from '../../../input/event-filters.ts';
import { formatUnknownAgentWarnings } from '../../../output/events.ts';
import type { Command } from '../../command.ts';
import type { CommandContext } from '../../context.ts';

interface Options extends FilterOptions {
  readonly once?: boolean;
  readonly for?: string;
  readonly as?: string;
  readonly bigboss?: boolean;
  readonly onHit?: string;
  readonly json?: boolean;
}

export const command: Command<Options> = {
  usage: ['events sub [FILTERS] [SQL…] [OPTIONS]', 'events sub list'],
  summary: 'Subscribe to events: get a message for each match',
  details:
    'Only later events match, and your own only if a filter names you. The list also has thread memberships, ' +
    'request watches and the auto_subscribe setting. Remove any of them with hcom events unsub.',
  options: [
    ['--once', 'unsubscribe after the first match'],
    ['--for <name>', 'subscribe another agent'],
    ['--as <name>', 'subscribe under an external name, not as an agent'],
    ['-b, --bigboss', 'subscribe as the user; read the notices with hcom inbox'],
    ['--on-hit <text>', "also send this as the owner, to the text's @names"],
    ['--json', 'print JSON'],
    ...filterOptions,
  ],
  examples: [
    'hcom events sub --idle luna --once -b',
    "hcom events sub --file '*.sql' --for nova",
    "hcom events sub --cmd '^git push' -b --on-hit '@reviewer a push is under way'",
  ],

  async run(context, { options, operands, trailingArgs = [], getCaller }) {
    const { runtime, writeStdout, requestId } = context;
    const sqlText = [...operands, ...trailingArgs].join(' ');
    if (sqlText === 'list') return printSubscriptions(context, options);
    const query = buildEventQuery(runtime.store, {
      ...options,
      sql: [...(options.sql ?? []), ...(sqlText ? [sqlText] : [])],
    });
    if (Object.keys(query).length === 0) {
      throw new HcomError('specify the events, with filters or SQL. See: hcom events sub --help');
    }
    const { subscription, outcome } = await subscribe(runtime, getCaller(), {
      query,
      requestId,
      isOnce: options.once,
      onHit: options.onHit,
      agent: options.for,
      externalOwner: options.as ?? (options.bigboss ? userName : undefined),
    });
    context.writeStderr(formatUnknownAgentWarnings(context.runtime.store, query));
    const { id, owner } = subscription;
    const isRawSql = sqlText !== '' && Object.keys(query).length === 1 && outcome === 'created';
    if (options.json) writeStdout(`${stringifySorted({ id, for: owner, outcome })}\n`);
    else if (isRawSql) writeStdout(`${id}\n  for: ${owner}\n  filter: ${toSingleLine(describeQuery(query), 200)}\n`);
    else writeStdout(`Subscription ${id} ${outcome}\n`);
    return 0;
  },
};

function printSubscriptions({ runtime, writeStdout }: CommandContext, { json }: Options): number {
  const subscriptions = listSubscriptionEntries(runtime);
  const fields = subscriptions.map(({ id, owner, mode, filter, onHit }) => ({
    id,
    for: owner,
    mode,
    filter,
    on_hit: onHit,
  }));
  const rows = subscriptions.map(({ id, owner, mode, filter, onHit }) => [
    ...[id, owner, mode],
    toSingleLine(filter, 200) + (onHit ? `  (on hit: ${toSingleLine(onHit, 60)})` : ''),
  ]);
  if (json) writeStdout(`${stringifySorted(fields)}\n`);
  else
    writeStdout(
      subscriptions.length > 0 ? formatTable([['ID', 'FOR', 'MODE', 'FILTER'], ...rows]) : 'No active subscriptions\n',
    );
  return 0;
}
