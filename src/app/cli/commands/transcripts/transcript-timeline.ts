import { getDisplayName } from '../../../../core/agents/names.ts';
import { formatExchange, toExchangeJson } from '../../../../core/transcripts/format-exchange.ts';
import { buildTimeline } from '../../../../core/transcripts/timeline.ts';
import { getErrorMessage } from '../../../../lib/errors.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import type { Command } from '../../command.ts';
import { type ExchangeOptions, exchangeOptions, getDetailLevel } from '../../exchange-options.ts';

export const command: Command<ExchangeOptions> = {
  usage: ['transcript timeline [OPTIONS]'],
  summary: 'Read the latest exchanges of all agents, merged by time',
  options: exchangeOptions,
  examples: ['hcom transcript timeline --last 20'],
  maxOperands: 0,

  async run({ runtime, writeStdout, writeStderr }, { options }) {
    const entries = await buildTimeline(runtime, options.last ?? 10, (error) =>
      writeStderr(`Skipped: ${getErrorMessage(error)}\n`),
    );
    const detail = getDetailLevel(options);
    if (options.json) {
      const rows = entries.map(({ agent, exchange }) => ({
        ...toExchangeJson(exchange, detail),
        instance: agent.name,
      }));
      writeStdout(`${stringifySorted(rows, 2)}\n`);
    } else {
      const texts = entries.map(({ agent, exchange }) => formatExchange(exchange, detail, getDisplayName(agent)));
      writeStdout(texts.join('\n') || 'No agent has any exchanges yet.\n');
    }
    return 0;
  },
};
