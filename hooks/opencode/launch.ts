import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type ParseError, parse } from 'jsonc-parser';
import type { LaunchRequest, PreparedLaunch } from '../agent-cli.ts';
import { getFlagValues, joinTexts, omitFlags, splitArguments } from '../common/arguments.ts';
import { writeFileIfChanged } from '../common/files.ts';
import { isJsonObject } from '../common/json.ts';
import { buildPluginStub } from '../common/plugin-stub.ts';
import { createSingleFileHooks } from '../common/single-file-hooks.ts';
import type { SettingsHooks } from '../settings-hooks.ts';
import { grammar, historyFlags } from './grammar.ts';
import type { Options } from './host.ts';
import { getConfigDirectory, getVariableName } from './names.ts';

const entry = 'opencode-plugin';

/** Registers the plugin in the `*_CONFIG_CONTENT` variable, which OpenCode merges into the user's config. */
export function prepareLaunch(cliName: string, request: LaunchRequest): PreparedLaunch {
  const { history, agentDirectory, shimPath, approvedCommands, systemPrompt } = request;
  const userArguments = splitArguments(request.args, grammar);
  const prompts = joinTexts(...getFlagValues(userArguments, '--prompt'), request.prompt);
  const conversationId = history?.isFork ? undefined : history?.conversationId;
  const configVariable = getVariableName(cliName, 'CONFIG_CONTENT');
  const usersConfig = request.env[configVariable] ?? '';

  // OpenCode submits `--prompt` only in a new conversation, so on resume or fork the plugin submits it.
  const promptFile = join(agentDirectory, 'first-prompt');
  if (history && prompts[0]) writeFileIfChanged(promptFile, prompts[0]);
  const options = { cliName, front: shimPath, approvedCommands, systemPrompt, conversationId, promptFile, usersConfig };
  const plugin = join(agentDirectory, 'plugin.mjs');
  writeFileIfChanged(plugin, buildPluginStub<Options>(entry, options));

  const rewrittenArgs = [
    ...getFlagValues(userArguments, undefined),
    ...omitFlags(userArguments, '--prompt', ...(history ? historyFlags : [])),
    ...(history ? ['--session', history.conversationId] : prompts.map((text) => `--prompt=${text}`)),
    ...(history?.isFork ? ['--fork'] : []),
  ];
  return {
    args: history || request.prompt ? rewrittenArgs : request.args,
    env: { [configVariable]: addPluginToConfig(usersConfig, plugin, configVariable) },
    conversationId,
  };
}

export function createSettingsHooks(cliName: string): SettingsHooks {
  return createSingleFileHooks(
    ({ env }) => join(getConfigDirectory(cliName, env), 'plugins/hcom.js'),
    ({ shimPath, approvedCommands }) =>
      buildPluginStub(entry, { cliName, front: shimPath, approvedCommands, isForJoined: true }),
  );
}

function addPluginToConfig(config: string, plugin: string, variableName: string): string {
  const errors: ParseError[] = [];
  const settings = parse(config.trim() || '{}', errors, { allowTrailingComma: true });
  if (errors.length > 0 || !isJsonObject(settings))
    throw new Error(`${variableName} is not a JSON object. Fix or unset it`);
  return JSON.stringify({ ...settings, plugin: [...[settings.plugin ?? []].flat(), pathToFileURL(plugin).href] });
}
