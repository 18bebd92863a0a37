import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { AdapterState, LaunchRequest, PreparedLaunch } from '../agent-cli.ts';
import {
  type Argument,
  formatPositionals,
  getFlagValues,
  hasFlag,
  joinTexts,
  omitFlags,
  splitArguments,
} from '../common/arguments.ts';
import { writeFileIfChanged } from '../common/files.ts';
import { buildCommandHooks, type HookEntries, writeHookDirectory } from '../common/hook-directory.ts';
import { hookTimeoutSeconds } from '../common/hook-timeout.ts';
import { getWatchedFilePath, rewakeOptions } from './file-watch-wake.ts';
import { grammar, historyFlags } from './grammar.ts';
import { hookTable } from './parse-hook.ts';
import { listSettingsFiles, mayFilesBlockInbox, maySettingsBlockInbox } from './settings.ts';

const systemPromptFlags = ['--append-system-prompt', '--append-system-prompt-file'];
const optionsByEvent: Readonly<Record<string, object>> = {
  FileChanged: rewakeOptions,
  // Claude Code's default timeout is this long for other events, but only 30 s for a prompt.
  UserPromptSubmit: { timeout: hookTimeoutSeconds },
};

/**
 * Passes hooks as a plugin and approvals as flags. Both add to the user's settings; a second `--settings` would not.
 */
export function prepareLaunch(request: LaunchRequest): PreparedLaunch {
  const { history, prompt, systemPrompt } = request;
  const userArguments = splitArguments(request.args, grammar);
  const isRewritten = history || prompt || systemPrompt;
  writeFileIfChanged(getWatchedFilePath(request.agentDirectory), '');
  return {
    args: [
      ...request.approvedCommands.map((command) => `--allowedTools=${buildAllowRule(command)}`),
      ...['--plugin-dir', writePlugin(request)],
      ...(isRewritten ? buildMergedArgs(userArguments, request) : request.args),
    ],
    // The agent view moves a conversation to a shared daemon, which has the first agent's environment and identity.
    env: { CLAUDE_CODE_DISABLE_AGENT_VIEW: request.env.CLAUDE_CODE_DISABLE_AGENT_VIEW ?? '1' },
    conversationId: history?.isFork ? undefined : history?.conversationId,
    adapterState: buildInboxState(userArguments, request),
  };
}

export function buildAllowRule(command: string): string {
  return `Bash(hcom ${command} *)`;
}

export function buildHookEntries(invocation: { command: string; args?: string[] }): HookEntries {
  return buildCommandHooks(hookTable, (event) => ({ ...invocation, ...optionsByEvent[event] }));
}

function writePlugin({ agentDirectory, shimPath }: LaunchRequest): string {
  // With `args`, Claude Code runs the shim without a shell.
  const hooks = buildHookEntries({ command: shimPath, args: ['hook', 'claude'] });
  return writeHookDirectory(join(agentDirectory, 'plugin'), '.claude-plugin/plugin.json', hooks, 'hcom-hooks');
}

/** Claude Code accepts one prompt and one appended system prompt, so ours are concatenated with the user's. */
function buildMergedArgs(
  userArguments: Argument[],
  { history, prompt, systemPrompt, directory }: LaunchRequest,
): string[] {
  const userPromptFile = getFlagValues(userArguments, '--append-system-prompt-file').at(-1);
  const userSystemPrompt = userPromptFile
    ? readFileSync(resolve(directory, userPromptFile), 'utf8')
    : getFlagValues(userArguments, '--append-system-prompt').at(-1);
  const positionals = getFlagValues(userArguments, undefined);
  return [
    ...omitFlags(userArguments, ...systemPromptFlags, ...(history ? historyFlags : [])),
    ...joinTexts(userSystemPrompt, systemPrompt).map((text) => `--append-system-prompt=${text}`),
    ...(history ? ['--resume', history.conversationId] : []),
    ...(history?.isFork ? ['--fork-session'] : []),
    ...formatPositionals(joinTexts(...positionals, prompt)),
  ];
}

function buildInboxState(userArguments: Argument[], { directory, env }: LaunchRequest): AdapterState {
  const settings = getFlagValues(userArguments, '--settings');
  const isInline = (value: string): boolean => value.trimStart().startsWith('{');
  const explicitFiles = settings.filter((value) => !isInline(value)).map((file) => resolve(directory, file));
  const files = [...listSettingsFiles(directory, env), ...explicitFiles];
  const mayBypass =
    hasFlag(userArguments, '--dangerously-skip-permissions', '--allow-dangerously-skip-permissions') ||
    getFlagValues(userArguments, '--permission-mode').includes('bypassPermissions') ||
    settings.some(maySettingsBlockInbox) ||
    mayFilesBlockInbox(files);
  return { mayBypass: mayBypass ? 'yes' : 'no', settingsFiles: JSON.stringify(files) };
}
