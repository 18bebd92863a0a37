import type { Agent } from '../../../store/agent-record.ts';
import { cursorMarker, fitLine, type Line, type Size, splitLine } from '../display/line.ts';
import type { ScreenSnapshot } from '../screen-poller.ts';
import type { ViewState } from '../view-state.ts';
import { renderNote } from './theme.ts';

export interface ScreenView {
  readonly snapshot: ScreenSnapshot | 'waiting' | 'lost';
  readonly showsCursor: boolean;
}

/** Renders the bottom of an agent's screen, where CLIs show recent output and prompts. */
export function renderScreen(
  agent: Agent,
  screenView: ScreenView,
  viewState: ViewState,
  { width, height }: Size,
): Line[] {
  const { snapshot, showsCursor } = screenView;
  if (agent.kind === 'remote')
    return [renderNote(`This agent is on another machine. To see its screen: hcom term ${agent.name}`)];
  if (!agent.pane) return [renderNote('This agent has no known pane.')];
  if (snapshot === 'waiting') return [];
  if (snapshot === 'lost') return [renderNote('The pane is closed, or its terminal is not responding.')];
  const caret = showsCursor && snapshot.screen.cursor?.isVisible ? snapshot.screen.cursor : undefined;
  const rowsAbove = Math.max(0, countUsedRows(snapshot) - height);
  if (snapshot.hasScrollback) viewState.clampScrollOffset(rowsAbove);
  const start = Math.max(0, rowsAbove - viewState.scrollOffset);
  return snapshot.lines.slice(start, start + height).map((line, index) => {
    const fitted = fitLine(line, width, '');
    return caret?.row === start + index && caret.column < width ? insertCursor(fitted, caret.column) : fitted;
  });
}

function countUsedRows({ lines, screen }: ScreenSnapshot): number {
  const lastWritten = lines.findLastIndex((line) => line.some(({ text }) => text.trim() !== ''));
  return Math.max(lastWritten, screen.cursor?.isVisible ? screen.cursor.row : 0) + 1;
}

function insertCursor(line: Line, column: number): Line {
  const [head, tail] = splitLine(line, column);
  return [...head, cursorMarker, ...tail];
}
