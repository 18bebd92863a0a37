import { join } from 'node:path';
import type { WakePlan, WakeState } from '../agent-cli.ts';
import { readIfPresent, stripByteOrderMark } from '../common/files.ts';
import { asObject, asObjectArray, parseJsonObject } from '../common/json.ts';
import { encodeSubmitKey, isEnterKey } from '../common/submit-key.ts';
import { createFileWatchRoute } from './file-watch-wake.ts';
import { configDirectoryKey, listInboxRoutes } from './inbox.ts';

export function getWakePlan({ adapterState, agentDirectory }: WakeState): WakePlan {
  const routes = [...listInboxRoutes(adapterState), 'typing' as const];
  const typingOptions = { enterDelayMs: 0, readSubmitKey: () => readSubmitKey(adapterState[configDirectoryKey]) };
  // The file watch is registered at SessionStart, so only launched agents (which have `settingsFiles`) get it.
  if (adapterState.settingsFiles)
    return { routes: [...routes, createFileWatchRoute(agentDirectory)], ...typingOptions };
  const limitation =
    routes.length > 1 ? undefined : 'Claude would hold a message to its inbox, and hcom did not launch it';
  return { routes, limitation, ...typingOptions };
}

/** The user's bindings add to the default ones, so Enter submits unless they bind it to something else. */
function readSubmitKey(configDirectory: string | undefined): string | undefined {
  const text = configDirectory && readIfPresent(join(configDirectory, 'keybindings.json'));
  const blocks = asObjectArray(parseJsonObject(stripByteOrderMark(text || '{}')).bindings);
  const bindings = blocks
    .filter(({ context }) => context === 'Chat')
    .flatMap((block) => Object.entries(asObject(block.bindings)));
  if (!bindings.some(([key]) => isEnterKey(key))) return undefined;
  return encodeSubmitKey(bindings.filter(([, action]) => action === 'chat:submit').map(([key]) => key));
}
