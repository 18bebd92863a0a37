import type { Pane } from '../../../terminals/index.ts';
import { requireLiveAgent } from '../../core/agents/lookup.ts';
import { getDisplayName } from '../../core/agents/names.ts';
import type { ScreenCapture } from '../../core/agents/screen-capture.ts';
import { captureScreens } from '../../core/agents/screen-capture.ts';
import { HcomError } from '../../lib/errors.ts';
import type { Agent } from '../../store/agent-record.ts';
import type { Store } from '../../store/store.ts';

const maxScrollbackLines = 100_000;

/** One capture for each agent, with up to `lineCount` lines of scrollback. */
export function captureWithScrollback(
  agents: readonly Agent[],
  lineCount?: number,
): Promise<(ScreenCapture | undefined)[]> {
  return captureScreens(agents, { scrollback: lineCount && Math.min(lineCount, maxScrollbackLines) });
}

export async function captureAgentScreen(store: Store, name: string, lineCount?: number): Promise<ScreenCapture> {
  const agent = requireAgentWithPane(store, name);
  const [capture] = await captureWithScrollback([agent], lineCount);
  if (capture) return capture;
  throw new HcomError(`the pane of ${getDisplayName(agent)} is gone, or its terminal does not respond.`);
}

/** The live agent of that name, which must have a pane. */
export function requireAgentWithPane(store: Store, name: string | undefined): Agent & { readonly pane: Pane } {
  if (name === undefined) throw new HcomError('specify the agent. See: hcom list');
  const agent = requireLiveAgent(store, name);
  if (agent.pane) return { ...agent, pane: agent.pane };
  throw new HcomError(
    `${getDisplayName(agent)} has no pane that hcom knows of. See: hcom events --agent ${agent.name}`,
  );
}
