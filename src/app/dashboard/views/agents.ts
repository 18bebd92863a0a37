import { getDisplayName } from '../../../core/agents/names.ts';
import { describeStatus, statusIcons } from '../../../core/lifecycle/overview.ts';
import type { OverviewWithPendingAction } from '../../../features/notifications/pending-user-actions.ts';
import { getDisplayState } from '../../../features/notifications/status-counts.ts';
import { formatAge, toSingleLine } from '../../../lib/text/format.ts';
import type { Agent } from '../../../store/agent-record.ts';
import type { ContextUsageGetter } from '../context-usage.ts';
import { createSpan, fitLine, type Line, type Size, type Span } from '../display/line.ts';
import type { AgentGroup, QueryCache } from '../query-cache.ts';
import { renderNote, renderPanelHeading, sliceAround, stateStyles, styles } from './theme.ts';

/** Rendered lazily, only if visible. */
interface Row {
  readonly agent?: Agent;
  render(columns: Columns): Line;
}

interface Columns {
  readonly name: number;
  readonly tool: number;
  readonly unread: number;
  /** Undefined while no visible agent has a known context usage. */
  readonly getContextUsage?: ContextUsageGetter;
}

/** Below this width, the CLI column is omitted to leave space for the status. */
const minWidthForToolColumn = 72;
const contextWarningRatio = 0.8;

export function renderAgentsPanel(
  queryCache: QueryCache,
  selected: string | undefined,
  getContextUsage: ContextUsageGetter,
  { width, height }: Size,
): Line[] {
  const { agents } = queryCache;
  const position = agents.findIndex(({ agent }) => agent.name === selected) + 1;
  const heading = renderPanelHeading(
    [createSpan('Agents', styles.strong), createSpan(` ${position}/${agents.length}`, styles.faint)],
    width,
  );
  if (agents.length === 0) return [heading, renderNote('No agents yet. Press a to spawn one.')];
  const rows = buildRows(queryCache, selected);
  const index = rows.findIndex(({ agent }) => agent?.name === selected);
  const visibleRows = sliceAround(rows, index, height - 1);
  const hasContextUsage = visibleRows.some(({ agent }) => agent && getContextUsage(agent) !== undefined);
  const columns = { ...computeColumns(agents, width), ...(hasContextUsage && { getContextUsage }) };
  return [heading, ...visibleRows.map((row) => row.render(columns))];
}

/** Returns the height needed to show all rows. */
export function getAgentsPanelHeight(queryCache: QueryCache): number {
  return 1 + Math.max(1, buildRows(queryCache, undefined).length);
}

/** Describes the agent's status, with paths shown relative to `agent.directory`. */
export function describeActivity(agent: Agent): string {
  const detail = agent.status.detail?.replaceAll(`${agent.directory}/`, '');
  return describeStatus({ ...agent, status: { ...agent.status, detail } });
}

function buildRows({ groups }: QueryCache, selected: string | undefined): Row[] {
  const needsHeadings = groups.some(({ members, isUrgent }) => isUrgent || members[0]?.agent.tag);
  return groups.flatMap((group) => [
    ...(needsHeadings ? [{ render: () => renderGroupHeading(group) }] : []),
    ...group.members.flatMap((summary) => [
      {
        agent: summary.agent,
        render: (columns: Columns) => renderAgentRow(summary, summary.agent.name === selected, columns),
      },
      ...listWaitReasons(summary).map((reason) => ({ render: () => [createSpan(`     ${reason}`, styles.message)] })),
    ]),
  ]);
}

function renderGroupHeading({ title, isUrgent, members }: AgentGroup): Line {
  return [
    createSpan(` ${title}`, isUrgent ? styles.urgent : styles.accent),
    createSpan(` ${members.length}`, styles.faint),
  ];
}

function renderAgentRow(
  { agent, unreadCount }: OverviewWithPendingAction,
  isSelected: boolean,
  columns: Columns,
): Line {
  const isUnreachable = agent.device?.isReachable === false;
  const style = isUnreachable ? styles.faint : stateStyles[getDisplayState(agent)];
  return [
    createSpan(isSelected ? '>' : ' ', styles.accent),
    createSpan(isUnreachable ? statusIcons.inactive : statusIcons[agent.status.value], style),
    ...fitLine([createSpan(` ${getDisplayName(agent)} `, isSelected ? styles.selected : styles.strong)], columns.name),
    ...fitLine([createSpan(` ${toSingleLine(agent.tool, 20)}`, styles.faint)], columns.tool),
    createSpan(formatAge(Date.now() - agent.statusAt).padStart(4), styles.faint),
    ...(columns.getContextUsage ? [renderContextUsage(columns.getContextUsage(agent))] : []),
    ...fitLine([createSpan(unreadCount > 0 ? ` ✉ ${unreadCount}` : '', styles.message)], columns.unread),
    createSpan(`  ${describeActivity(agent)}`, style),
  ];
}

function renderContextUsage(ratio: number | undefined): Span {
  const text = ratio === undefined ? '' : `${Math.round(ratio * 100)}%`;
  return createSpan(text.padStart(5), (ratio ?? 0) >= contextWarningRatio ? styles.urgent : styles.faint);
}

/** Lists the delivery blocker and the agent's question to the user. `waking` is too brief to get a row. */
function listWaitReasons({ blocker, pendingAction }: OverviewWithPendingAction): string[] {
  const waiting =
    blocker &&
    blocker.reason !== 'waking' &&
    `mail waits ${formatAge(Date.now() - blocker.since)}: ${blocker.explanation}`;
  return [waiting, pendingAction?.isQuestion && pendingAction.reason].filter((reason) => typeof reason === 'string');
}

function computeColumns(agents: readonly OverviewWithPendingAction[], width: number): Columns {
  const getMaxWidth = (getText: (summary: OverviewWithPendingAction) => string): number =>
    Math.max(...agents.map((summary) => getText(summary).length));
  return {
    name: Math.min(getMaxWidth(({ agent }) => getDisplayName(agent)) + 2, Math.floor(width * 0.4)),
    tool: width < minWidthForToolColumn ? 0 : Math.min(getMaxWidth(({ agent }) => agent.tool) + 1, 12),
    unread: getMaxWidth(({ unreadCount }) => (unreadCount > 0 ? ` ✉ ${unreadCount}` : '')),
  };
}
