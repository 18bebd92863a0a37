import type { Selection } from '../../../hooks/index.ts';
import { isGroupSelector } from '../../core/agents/lookup.ts';
import { getDisplayName } from '../../core/agents/names.ts';
import type { ScreenCapture } from '../../core/agents/screen-capture.ts';
import { getPlainRows } from '../../core/agents/screen-capture.ts';
import type { AgentOverview } from '../../core/lifecycle/overview.ts';
import { toOverviewJson } from '../../core/lifecycle/overview.ts';
import { formatAge } from '../../lib/text/format.ts';
import { stringifySorted } from '../../lib/text/json.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findSummary } from '../../store/conversations.ts';
import type { Store } from '../../store/store.ts';

export function formatKilledAgents(
  killed: readonly Agent[],
  selectors: readonly string[],
  includesSpawned = false,
): string {
  const lines = killed.map(({ process, name }) => `Sent SIGTERM to process group ${process?.pid} for '${name}'\n`);
  const group = selectors.find(isGroupSelector);
  if (includesSpawned) lines.push(`Killed ${killed.length} (tree of ${selectors.join(' ')})\n`);
  else if (group) lines.push(`Killed ${killed.length}${group === 'all' ? '' : ` (${selectors.join(' ')})`}\n`);
  return lines.join('');
}

export function formatOverviewsAsJson(overviews: readonly AgentOverview[]): string {
  return `${JSON.stringify(overviews.map((overview) => toOverviewJson(overview)))}\n`;
}

export function renderCapture(
  { screen, parsed }: ScreenCapture,
  { json, ansi, lines }: { readonly json?: boolean; readonly ansi?: boolean; readonly lines?: number },
  name?: string,
): string {
  const unstyledRows = getPlainRows(screen);
  const end = unstyledRows.findLastIndex(Boolean) + 1;
  const start = lines === undefined ? 0 : Math.max(0, end - lines);
  const rows = (ansi ? screen.rows : unstyledRows).slice(start, end);
  if (!json) return rows.map((row) => `${row}\n`).join('') + (ansi ? '\u001B[0m' : '');
  const prompt = parsed.view === 'prompt' ? parsed : undefined;
  const fields = {
    name,
    lines: rows,
    size: [screen.height, screen.width],
    cursor: screen.cursor ? [screen.cursor.row - start, screen.cursor.column] : null,
    ready: prompt !== undefined && !prompt.isBusy,
    prompt_empty: prompt?.draft === '',
    input_text: prompt?.draft ?? null,
    dialog: parsed.view === 'dialog' ? parsed.name : null,
  };
  return `${stringifySorted(fields)}\n`;
}

export function formatTranscriptFooter(store: Store, agent: Agent, printedCount: number, selection: Selection): string {
  if (printedCount === 0)
    return `${getDisplayName(agent)} has no exchanges ${'from' in selection ? 'in that range' : 'yet'}.\n`;
  const summary = findSummary(store, agent.conversationId);
  if (!summary) return '';
  return `\nCompacted ${formatAge(Date.now() - summary.at)} ago. For the summary: hcom transcript ${agent.name} --summary\n`;
}
