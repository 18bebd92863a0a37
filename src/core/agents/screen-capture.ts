import stripAnsi from 'strip-ansi';
import type { ParsedScreen } from '../../../hooks/index.ts';
import { capturePanes, type Screen } from '../../../terminals/index.ts';
import type { Agent } from '../../store/agent-record.ts';
import { getCliAdapter } from './cli-adapter.ts';

/** An agent's screen, and the result of parsing it with the agent's CLI adapter. */
export interface ScreenCapture {
  readonly screen: Screen;
  readonly parsed: ParsedScreen;
}

/** One new capture per agent, in order; undefined for an agent whose pane cannot be captured. */
export async function captureScreens(
  agents: readonly Agent[],
  options?: { scrollback?: number },
): Promise<(ScreenCapture | undefined)[]> {
  const panes = agents.flatMap((agent) => agent.pane ?? []);
  const screens = await capturePanes(panes, options);
  return agents.map((agent) => {
    const screen = agent.pane && screens[panes.indexOf(agent.pane)];
    return screen && createScreenCapture(agent, screen);
  });
}

export function getPlainRows(screen: Screen): string[] {
  return screen.rows.map((row) => stripAnsi(row).trimEnd());
}

function createScreenCapture(agent: Agent, screen: Screen): ScreenCapture {
  let parsed: ParsedScreen | undefined;
  return {
    screen,
    // Parsed lazily: most periodic captures find the screen unchanged and never read this.
    get parsed(): ParsedScreen {
      parsed ??= getCliAdapter(agent).parseScreen(screen);
      return parsed;
    },
  };
}
