import { getDisplayName } from '../../../core/agents/names.ts';
import { statusIcons } from '../../../core/lifecycle/overview.ts';
import { countStatuses } from '../../../features/notifications/status-counts.ts';
import { maxEventId } from '../../../store/history.ts';
import type { ContextUsageGetter } from '../context-usage.ts';
import { createSpan, fitLine, type Line, padToHeight, type Size } from '../display/line.ts';
import type { QueryCache } from '../query-cache.ts';
import { type Tab, tabs, type ViewState } from '../view-state.ts';
import { renderActivity } from './activity.ts';
import { getAgentsPanelHeight, renderAgentsPanel } from './agents.ts';
import { describeFilter, renderMessages } from './messages.ts';
import { renderScreen, type ScreenView } from './screen.ts';
import { renderNote, renderPanelHeading, stateStyles, styles } from './theme.ts';

export interface FrameData {
  readonly queryCache: QueryCache;
  readonly viewState: ViewState;
  readonly screenView: ScreenView;
  readonly getContextUsage: ContextUsageGetter;
}

const minSideBySideWidth = 130;
const maxListWidth = 90;
const minPanelHeight = 6;

/** Renders everything above the dialog and the key hints. */
export function renderFrame(data: FrameData, { width, height }: Size): Line[] {
  const size = { width, height: height - 1 };
  if (size.height < 2) return padToHeight([renderHeader(data.queryCache)], height);
  const renderLayout = data.viewState.isZoomed
    ? renderTabPanel
    : width >= minSideBySideWidth
      ? renderSideBySide
      : renderStacked;
  return [renderHeader(data.queryCache), ...padToHeight(renderLayout(data, size), size.height)];
}

function renderHeader(queryCache: QueryCache): Line {
  const { working, idle, blocked, held } = countStatuses(queryCache.agents);
  const counts = [
    [blocked, `${statusIcons.blocked} ${blocked} blocked`, stateStyles.blocked],
    [held, `✉ ${held} held`, styles.message],
    [working, `${statusIcons.active} ${working} working`, stateStyles.working],
    [idle, `${statusIcons.listening} ${idle} idle`, stateStyles.idle],
  ] as const;
  const countSpans = counts.filter(([count]) => count > 0).map(([, text, style]) => createSpan(`  ${text}`, style));
  return [createSpan(' hcom ', styles.selected), ...countSpans];
}

function renderStacked(data: FrameData, size: Size): Line[] {
  const list = renderAgentList(data, size, size.height < 2 * minPanelHeight - 2 ? 1 : 0.45);
  const height = size.height - list.length;
  return height < 2 ? list : [...list, ...renderTabPanel(data, { ...size, height })];
}

/** Space below the agent list shows Messages, or Activity while Messages is the open tab. */
function renderSideBySide(data: FrameData, { width, height }: Size): Line[] {
  const leftWidth = Math.min(maxListWidth, Math.floor(width * 0.48));
  const list = renderAgentList(data, { width: leftWidth, height }, height < 4 * minPanelHeight ? 1 : 0.7);
  const remainingSize = { width: leftWidth, height: height - list.length - 1 };
  const secondaryTab = data.viewState.tab === 'Messages' ? 'Activity' : 'Messages';
  const below =
    remainingSize.height < 2
      ? []
      : [
          renderPanelHeading([createSpan(secondaryTab, styles.strong)], leftWidth),
          ...renderTabBody(data, secondaryTab, remainingSize),
        ];
  const left = [...list, ...below];
  const right = padToHeight(renderTabPanel(data, { width: width - leftWidth - 1, height }), height);
  return right.map((line, row) => [
    ...fitLine(left[row] ?? [], leftWidth),
    createSpan(row ? '│' : '┬', styles.faint),
    ...line,
  ]);
}

function renderAgentList(
  { queryCache, viewState, getContextUsage }: FrameData,
  size: Size,
  heightRatio: number,
): Line[] {
  const height = Math.min(getAgentsPanelHeight(queryCache), Math.round(size.height * heightRatio));
  return padToHeight(
    renderAgentsPanel(queryCache, viewState.selected?.agent.name, getContextUsage, { ...size, height }),
    height,
  );
}

function renderTabPanel(data: FrameData, { width, height }: Size): Line[] {
  const { queryCache, viewState } = data;
  const agent = viewState.selected?.agent;
  const subject =
    viewState.tab === 'Messages' ? describeFilter(queryCache, viewState.filter) : agent && getDisplayName(agent);
  const title = [
    ...tabs.map((tab) => createSpan(` ${tab} `, tab === viewState.tab ? styles.selected : styles.faint)),
    createSpan(subject ? ` ${subject}` : '', styles.strong),
    createSpan(viewState.isScrolled ? ' ↑ scrolled' : '', styles.message),
  ];
  return [renderPanelHeading(title, width), ...renderTabBody(data, viewState.tab, { width, height: height - 1 })];
}

function renderTabBody({ queryCache, viewState, screenView }: FrameData, tab: Tab, size: Size): Line[] {
  const isOpen = tab === viewState.tab;
  const lastVisibleId = isOpen ? viewState.lastVisibleId : maxEventId;
  if (tab === 'Messages')
    return renderMessages(
      queryCache,
      { filter: isOpen ? viewState.filter : {}, lastVisibleId, isMarked: isOpen },
      size,
    );
  const agent = viewState.selected?.agent;
  if (!agent) return [renderNote('No agent is selected.')];
  return tab === 'Screen'
    ? renderScreen(agent, screenView, viewState, size)
    : renderActivity(queryCache, agent, lastVisibleId, size.height);
}
