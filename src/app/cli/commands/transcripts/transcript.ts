import type { Exchange, Selection } from '../../../../../hooks/index.ts';
import { requireIdentity } from '../../../../core/agents/caller.ts';
import { requireAgent } from '../../../../core/agents/lookup.ts';
import { getDisplayName } from '../../../../core/agents/names.ts';
import { formatExchange, formatLabelledText, toExchangeJson } from '../../../../core/transcripts/format-exchange.ts';
import { readAgentExchanges } from '../../../../core/transcripts/transcript.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { formatAge } from '../../../../lib/text/format.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import type { Agent } from '../../../../store/agent-record.ts';
import { findSummary } from '../../../../store/conversations.ts';
import { parseOperand, parsePositionRange } from '../../../input/value-parsers.ts';
import { formatTranscriptFooter } from '../../../output/agents.ts';
import { countSelectedExchanges, maxExchangesInDaemon } from '../../../use-cases/daemon-limits.ts';
import { printUntilClosed } from '../../broken-pipe.ts';
import type { Command } from '../../command.ts';
import type { CommandContext } from '../../context.ts';
import { type ExchangeOptions, exchangeOptions, getDetailLevel } from '../../exchange-options.ts';

interface Options extends ExchangeOptions {
  readonly range?: Selection;
  readonly summary?: boolean;
}

export const command: Command<Options> = {
  usage: ['transcript NAME [N|N-M] [OPTIONS]', 'transcript NAME --summary'],
  summary: "Read an agent's conversation, as numbered exchanges",
  details: 'An exchange is one prompt and all that the agent did about it. The agent may have stopped.',
  options: [
    ['--range <N|N-M>', 'these exchanges, counted from 1', parsePositionRange],
    ...exchangeOptions,
    ['--summary', 'the summary from its latest compaction'],
  ],
  examples: ['hcom transcript luna', 'hcom transcript luna 3-5 --detailed'],
  maxOperands: 2,

  async run(context, { options, operands: [name, positions], getCaller }) {
    if (name === undefined && !getCaller().agent) throw new HcomError('specify the agent. See: hcom list');
    const agent =
      name === undefined || name === 'self' ? requireIdentity(getCaller()) : requireAgent(context.runtime.store, name);
    if (options.summary) return printSummary(context, agent, options);
    const range = positions === undefined ? options.range : parseOperand(positions, parsePositionRange);
    const selection = range ?? { last: options.last ?? 10 };
    if (countSelectedExchanges(selection) > maxExchangesInDaemon) context.requireOwnProcess();
    return printUntilClosed(async () => {
      const printedCount = await printExchanges(
        context,
        readAgentExchanges(context.runtime, agent, selection),
        options,
      );
      if (!options.json)
        context.writeStdout(formatTranscriptFooter(context.runtime.store, agent, printedCount, selection));
    });
  },
};

/** Streams `exchanges` one at a time, so that memory use does not grow with the range. Returns how many it printed. */
async function printExchanges(
  context: CommandContext,
  exchanges: AsyncIterable<Exchange>,
  options: Options,
): Promise<number> {
  const detail = getDetailLevel(options);
  const [start, separator] = options.json ? ['[\n', ',\n'] : ['', '\n'];
  const formatJsonItem = (exchange: Exchange): string =>
    stringifySorted(toExchangeJson(exchange, detail), 2).replace(/^|(?<=\n)/g, '  ');
  let printedCount = 0;
  for await (const exchange of exchanges) {
    const text = options.json ? formatJsonItem(exchange) : formatExchange(exchange, detail);
    await context.writeAndFlush({ stdout: (printedCount++ === 0 ? start : separator) + text });
  }
  if (options.json) context.writeStdout(printedCount === 0 ? '[]\n' : '\n]\n');
  return printedCount;
}

function printSummary({ runtime, writeStdout }: CommandContext, agent: Agent, { json }: Options): number {
  const summary = findSummary(runtime.store, agent.conversationId);
  if (!summary) {
    throw new HcomError(
      `no compaction has left a summary for ${getDisplayName(agent)}. See: hcom transcript ${agent.name}`,
    );
  }
  const fields = { summary: summary.text, timestamp: new Date(summary.at).toISOString() };
  const heading = `The summary of ${getDisplayName(agent)}, from ${formatAge(Date.now() - summary.at)} ago\n`;
  writeStdout(json ? `${stringifySorted(fields, 2)}\n` : heading + formatLabelledText('agent', summary.text));
  return 0;
}
