import { join } from 'node:path';
import { quote } from 'shlex';
import type { LaunchRequest, PreparedLaunch } from '../agent-cli.ts';
import { getFlagValues, joinTexts, omitFlags, splitArguments } from '../common/arguments.ts';
import type { HookEntries } from '../common/hook-directory.ts';
import { buildCommandHooks, writeHookDirectory } from '../common/hook-directory.ts';
import { hookTimeoutSeconds } from '../common/hook-timeout.ts';
import { createJsonSettingsHooks } from '../common/json-settings-hooks.ts';
import { saveSystemPrompt } from '../common/system-prompt.ts';
import type { SettingsHooks } from '../settings-hooks.ts';
import { grammar, historyFlags } from './grammar.ts';
import { approvedVariable, hookTable } from './hooks.ts';
import { getConfigDirectory } from './names.ts';

export function prepareLaunch(request: LaunchRequest): PreparedLaunch {
  const { history, prompt, shimPath, approvedCommands } = request;
  if (history?.isFork) throw new Error('Copilot cannot fork from its command line. Resume it, then type /fork');
  const userArguments = splitArguments(request.args, grammar);
  // A hook's approval would override the user's `--deny-tool`.
  const isDenied = getFlagValues(userArguments, '--deny-tool').some((rules) => /\bshell(?!\((?!hcom|\*))/.test(rules));
  const command = `${approvedVariable}=${quote(isDenied ? '' : approvedCommands.join())} exec ${quote(shimPath)} hook copilot`;
  const plugin = writeHookDirectory(
    join(request.agentDirectory, 'plugin'),
    '.claude-plugin/plugin.json',
    buildHookEntries(command),
  );
  saveSystemPrompt(request);
  const rewrittenArgs = [
    ...omitFlags(userArguments, '--interactive', ...(history ? historyFlags : [])),
    ...(history ? [`--resume=${history.conversationId}`] : []),
    ...joinTexts(...getFlagValues(userArguments, '--interactive'), prompt).map((text) => `--interactive=${text}`),
  ];
  return {
    args: ['--plugin-dir', plugin, ...(history || prompt ? rewrittenArgs : request.args)],
    conversationId: history?.conversationId,
  };
}

export const settingsHooks: SettingsHooks = createJsonSettingsHooks({
  cliName: 'copilot',
  getSettingsPath: ({ env }) => join(getConfigDirectory(env), 'hooks/hcom-team.json'),
  buildHooks: buildHookEntries,
});

function buildHookEntries(command: string): HookEntries {
  return buildCommandHooks(hookTable, () => ({ name: 'hcom', command, timeout: hookTimeoutSeconds }));
}
