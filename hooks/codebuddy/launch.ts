import { dirname, join } from 'node:path';
import { quote } from 'shlex';
import type { LaunchRequest, PreparedLaunch } from '../agent-cli.ts';
import { formatPositionals, getFlagValues, joinTexts, omitFlags, splitArguments } from '../common/arguments.ts';
import type { HookEntries } from '../common/hook-directory.ts';
import { buildCommandHooks, writeHookDirectory } from '../common/hook-directory.ts';
import { hookTimeoutSeconds } from '../common/hook-timeout.ts';
import { createJsonSettingsHooks } from '../common/json-settings-hooks.ts';
import { saveSystemPrompt } from '../common/system-prompt.ts';
import type { SettingsHooks } from '../settings-hooks.ts';
import { grammar, historyFlags } from './grammar.ts';
import { hookTable } from './hooks.ts';
import { getConfigDirectory } from './names.ts';

const pathVariable = 'CODEBUDDY_SHELL_PREPEND_PATH';

export function prepareLaunch(request: LaunchRequest): PreparedLaunch {
  const { history, prompt, agentDirectory, shimPath } = request;
  const command = `exec ${quote(shimPath)} hook codebuddy`;
  const plugin = writeHookDirectory(
    join(agentDirectory, 'plugin'),
    '.codebuddy-plugin/plugin.json',
    buildHookEntries(command),
  );
  saveSystemPrompt(request);
  const userArguments = splitArguments(request.args, grammar);
  const rewrittenArgs = [
    ...omitFlags(userArguments, ...(history ? historyFlags : [])),
    ...(history ? [`--resume=${history.conversationId}`, ...(history.isFork ? ['--fork-session'] : [])] : []),
    ...formatPositionals(joinTexts(...getFlagValues(userArguments, undefined), prompt)),
  ];
  return {
    args: [
      ...request.approvedCommands.map((approved) => `--allowedTools=${buildAllowRule(approved)}`),
      `--plugin-dir=${plugin}`,
      ...(history || prompt ? rewrittenArgs : request.args),
    ],
    // Commands get the PATH of a login shell, which may lack the shim's directory.
    env: { [pathVariable]: [dirname(shimPath), request.env[pathVariable]].filter(Boolean).join(':') },
    conversationId: history?.isFork ? undefined : history?.conversationId,
  };
}

export const settingsHooks: SettingsHooks = createJsonSettingsHooks({
  cliName: 'codebuddy',
  getSettingsPath: ({ env }) => join(getConfigDirectory(env), 'settings.json'),
  buildHooks: buildHookEntries,
  buildAllowRule,
});

function buildAllowRule(command: string): string {
  return `Bash(hcom ${command}:*)`;
}

function buildHookEntries(command: string): HookEntries {
  return buildCommandHooks(hookTable, () => ({ name: 'hcom', command, timeout: hookTimeoutSeconds }));
}
