import { requireReader } from '../../../../core/agents/caller.ts';
import { formatEventSummary } from '../../../../core/events/format.ts';
import { listenForMessages } from '../../../../core/lifecycle/listen.ts';
import { checkForSubagentCaller, isInBackground } from '../../../../core/messaging/background-reader.ts';
import { createEventWaitCondition, type EventWaitResult } from '../../../../features/subscriptions/wait-condition.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import { buildEventQuery, type FilterOptions, filterOptions } from '../../../input/event-filters.ts';
import { parseOperand, parseSeconds } from '../../../input/value-parsers.ts';
import { formatUnknownAgentWarnings } from '../../../output/events.ts';
import { formatBlockedMailboxNote } from '../../../output/messages.ts';
import { toListenTimeoutMs } from '../../../use-cases/inbox.ts';
import type { Command } from '../../command.ts';
import { createStdoutReader } from '../../message-output.ts';

interface Options extends FilterOptions {
  readonly timeout?: number;
  readonly json?: boolean;
}

export const command: Command<Options> = {
  usage: ['listen [SECONDS] [FILTERS] [OPTIONS]'],
  summary: 'Wait for messages, and print them',
  details:
    'Exits 0 on a message or when the agent is stopped, and 1 on timeout. A timeout of one second or less only ' +
    'polls. With filters, a matching event also ends the wait; to wait for events only, use hcom events --wait.',
  options: [
    ['--timeout <seconds>', 'how long to wait (default: the timeout setting)', parseSeconds],
    ['--json', 'one line of JSON for each message'],
    ...filterOptions,
  ],
  examples: ['hcom listen 60 --name ci', 'hcom listen 1 --json --name ci', 'hcom listen --idle luna --name ci'],
  maxOperands: 1,

  async run(context, { options, operands: [secondsOperand], getCaller }) {
    const { runtime, env, signal } = context;
    const agent = requireReader(getCaller());
    const mayBeSubagent = checkForSubagentCaller(runtime.store, getCaller());
    const timeoutSeconds =
      secondsOperand === undefined
        ? (options.timeout ?? runtime.config.getNumber('timeout', { env, agent }))
        : parseOperand(secondsOperand, parseSeconds);
    const timeoutMs = toListenTimeoutMs(timeoutSeconds);
    const query = buildEventQuery(runtime.store, options);
    context.writeStderr(formatUnknownAgentWarnings(runtime.store, query));
    const waitCondition =
      Object.keys(query).length > 0 ? await createEventWaitCondition(runtime, agent, query) : undefined;
    const outcome = await listenForMessages(
      runtime,
      agent,
      {
        ...createStdoutReader(context, agent, options),
        isUnattended: () => mayBeSubagent || isInBackground(runtime.store, getCaller()),
      },
      { timeoutMs, signal },
      waitCondition,
    );
    if (outcome === 'stopped') context.writeStderr(`[${agent.name} was stopped]\n`);
    else if (outcome && 'event' in outcome) context.writeStdout(`${formatEventMatch(outcome, options)}\n`);
    if (outcome) return 0;
    const timeoutNote = options.json ? '' : `[no ${waitCondition ? 'match or ' : ''}mail after ${timeoutSeconds}s]\n`;
    context.writeStderr(formatBlockedMailboxNote(runtime.store, agent) ?? timeoutNote);
    return 1;
  },
};

/**
 * Scripts expect `event_id`, `type`, `instance` and `data` for a match from before the wait, and `matched` and
 * `notification` for a later one. A later match has both sets.
 */
function formatEventMatch({ event, subscriptionId, isBeforeWait }: EventWaitResult, { json }: Options): string {
  const { id, type, instance, data } = event;
  const notification = `[sub:${subscriptionId}] | ${formatEventSummary(event)}`;
  if (!json) return notification;
  return stringifySorted({ event_id: id, type, instance, data, ...(!isBeforeWait && { matched: true, notification }) });
}
