import type { Usage } from '../../../../../hooks/index.ts';
import { getDisplayName } from '../../../../core/agents/names.ts';
import { selectAgentsIncludingStopped } from '../../../../core/agents/selection.ts';
import type { AgentUsage } from '../../../../core/transcripts/usage.ts';
import { buildUsageReport, type UsageReport } from '../../../../core/transcripts/usage-report.ts';
import { getErrorMessage } from '../../../../lib/errors.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import { formatTable } from '../../../../lib/text/table.ts';
import type { Command } from '../../command.ts';

interface Options {
  readonly live?: boolean;
  readonly json?: boolean;
}

/** Reading more transcripts would raise the daemon's memory use. */
const maxAgentsInDaemon = 100;

export const command: Command<Options> = {
  usage: ['usage [NAME…|tag:TAG] [OPTIONS]'],
  summary: 'Show the tokens that each agent and tag has used, and how full each context is',
  details:
    "Input includes the cached tokens, and output the reasoning ones. A subagent's tokens count as its parent's, and " +
    'a fork counts from where it began. Cost is shown where the CLI reports it.',
  options: [
    ['--live', 'omit stopped agents'],
    ['--json', 'print JSON'],
  ],
  examples: ['hcom usage', 'hcom usage tag:review --json'],

  async run(context, { options, operands }) {
    const { runtime, writeStdout, writeStderr } = context;
    const agents = selectAgentsIncludingStopped(runtime.store, operands).filter(
      ({ stoppedAt }) => !(options.live && stoppedAt),
    );
    if (agents.filter(({ conversationId }) => conversationId).length > maxAgentsInDaemon) context.requireOwnProcess();
    const report = await buildUsageReport(runtime, agents, (agent, error) =>
      writeStderr(`Skipped ${getDisplayName(agent)}: ${getErrorMessage(error)}\n`),
    );
    writeStdout(options.json ? `${stringifySorted(toUsageReportJson(report))}\n` : formatUsageReport(report));
    return 0;
  },
};

function formatUsageReport({ agents, tags, total }: UsageReport): string {
  if (agents.length === 0) return 'No agent has had a conversation yet.\n';
  const rows = [
    ['', 'input', 'cached', 'output', 'reasoning', 'context', 'cost'],
    ...agents.map(({ agent, usage }) => [
      `${getDisplayName(agent)}${agent.stoppedAt ? ' (stopped)' : ''}`,
      ...toUsageCells(usage),
    ]),
    ...tags.map(({ tag, usage }) => [`tag:${tag}`, ...toUsageCells(usage)]),
    ['total', ...toUsageCells(total)],
  ];
  const getColumnWidth = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const widths = rows[0]?.map((_, column) => (column === 0 ? 0 : getColumnWidth(column))) ?? [];
  return formatTable(rows.map((row) => row.map((cell, column) => cell.padStart(widths[column] ?? 0))));
}

function toUsageCells(usage: AgentUsage): string[] {
  const { inputTokens, cachedTokens, outputTokens, reasoningTokens, costUsd } = usage;
  const counts = [inputTokens, cachedTokens, outputTokens, reasoningTokens].map(formatThousands);
  return [...counts, formatContextCell(usage), costUsd === undefined ? '' : `$${costUsd.toFixed(2)}`];
}

function formatContextCell({ contextFill, contextTokens }: AgentUsage): string {
  if (contextFill !== undefined) return `${Math.round(contextFill * 100)}%`;
  return contextTokens ? `${formatThousands(contextTokens)} tokens` : '';
}

/** `toLocaleString` would load locale data, which takes longer than the rest of the command. */
function formatThousands(tokens: number): string {
  return String(tokens).replace(/\B(?=(\d{3})+$)/g, ',');
}

function toUsageReportJson({ agents, tags, total }: UsageReport): object {
  return {
    agents: agents.map(({ agent, usage }) => ({
      name: getDisplayName(agent),
      base_name: agent.name,
      tag: agent.tag ?? null,
      tool: agent.tool,
      model: agent.model ?? null,
      stopped: agent.stoppedAt !== undefined,
      ...toTokenJson(usage),
      context_tokens: usage.contextTokens ?? null,
      context_window: usage.contextWindow ?? null,
      context_fill: usage.contextFill ?? null,
    })),
    tags: tags.map(({ tag, usage }) => ({ tag, ...toTokenJson(usage) })),
    total: toTokenJson(total),
  };
}

function toTokenJson({ inputTokens, cachedTokens, outputTokens, reasoningTokens, costUsd }: Usage): object {
  return {
    input_tokens: inputTokens,
    cached_tokens: cachedTokens,
    output_tokens: outputTokens,
    reasoning_tokens: reasoningTokens,
    cost_usd: costUsd ?? null,
  };
}
