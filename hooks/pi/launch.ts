import { join } from 'node:path';
import type { LaunchRequest, PreparedLaunch } from '../agent-cli.ts';
import { formatPositionals, getFlagValues, omitFlags, splitArguments } from '../common/arguments.ts';
import { writeFileIfChanged } from '../common/files.ts';
import { buildPluginStub } from '../common/plugin-stub.ts';
import { createSingleFileHooks } from '../common/single-file-hooks.ts';
import type { SettingsHooks } from '../settings-hooks.ts';
import { expandShortFlags, grammar, historyFlags } from './grammar.ts';
import type { Options } from './host.ts';
import { getConfigDirectory } from './names.ts';

// Pi has no permission prompts, so `approvedCommands` is empty.
const plugin = { cliName: 'pi', approvedCommands: [] };

export function prepareLaunch(request: LaunchRequest): PreparedLaunch {
  const { history, prompt, systemPrompt, shimPath } = request;
  const extension = join(request.agentDirectory, 'hcom.js');
  writeFileIfChanged(extension, buildPluginStub<Options>('pi-plugin', { ...plugin, front: shimPath, systemPrompt }));
  const userArguments = splitArguments(expandShortFlags(request.args), grammar);
  const rewrittenArgs = [
    ...omitFlags(userArguments, ...(history ? historyFlags : [])),
    ...(history ? [history.isFork ? '--fork' : '--session', history.conversationId] : []),
    // Pi treats an argument that starts with @ as a file path.
    ...formatPositionals([...getFlagValues(userArguments, undefined), ...(prompt ? [prompt.replace(/^@/, ' @')] : [])]),
  ];
  return {
    args: ['--extension', extension, ...(history || prompt ? rewrittenArgs : request.args)],
    conversationId: history?.isFork ? undefined : history?.conversationId,
  };
}

export const settingsHooks: SettingsHooks = createSingleFileHooks(
  ({ env }) => join(getConfigDirectory(env), 'extensions/hcom.js'),
  ({ shimPath }) => buildPluginStub('pi-plugin', { ...plugin, front: shimPath, isForJoined: true }),
);
