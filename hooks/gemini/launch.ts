import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import type { LaunchRequest, PreparedLaunch } from '../agent-cli.ts';
import { type Argument, getFlagValues, hasFlag, joinTexts, omitFlags, splitArguments } from '../common/arguments.ts';
import { readIfPresent, writeFileIfChanged } from '../common/files.ts';
import { saveSystemPrompt } from '../common/system-prompt.ts';
import { installExtension, shimVariable } from './extension.ts';
import { grammar, historyFlags } from './grammar.ts';
import { getConfigDirectory } from './names.ts';
import { transcripts } from './transcripts.ts';

const systemDirectory = process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli';

export async function prepareLaunch(request: LaunchRequest): Promise<PreparedLaunch> {
  const { history, prompt, env, shimPath } = request;
  const userArguments = splitArguments(request.args, grammar);
  const prompts = joinTexts(
    ...getFlagValues(userArguments, '--prompt-interactive'),
    getFlagValues(userArguments, undefined).join(' '),
    prompt,
  );
  const buildRewrittenArgs = (): string[] => [
    ...omitFlags(userArguments, '--prompt-interactive', ...(history ? historyFlags : [])),
    ...(history ? [] : prompts.map((text) => `--prompt-interactive=${text}`)),
  ];
  installExtension(env);
  saveSystemPrompt(request);
  return {
    args: [
      ...preparePolicyPaths(request, userArguments).map((path) => `--policy=${path}`),
      // `--extensions` disables every extension that it does not list.
      ...(hasFlag(userArguments, '--extensions') ? ['--extensions=hcom'] : []),
      ...(await buildHistoryArgs(request)),
      ...(history || prompt ? buildRewrittenArgs() : request.args),
    ],
    // A hook's stdin is a socket, so bash at SHLVL 1 would source ~/.bashrc, whose output would corrupt the JSON reply.
    env: { [shimVariable]: shimPath, SHLVL: '2' },
    conversationId: history?.isFork ? undefined : history?.conversationId,
    // A deadline, because SessionStart never fires if hooks are disabled.
    adapterState: history && { loadingUntil: `${Date.now() + 60_000}` },
    // Gemini would submit a prompt argument before it has loaded the conversation.
    promptAsMessage: history && prompts[0],
  };
}

async function buildHistoryArgs({ history, env }: LaunchRequest): Promise<string[]> {
  if (!history) return [];
  if (!history.isFork) return [`--resume=${history.conversationId}`];
  const conversation = await transcripts.find(history.conversationId, env);
  if (!conversation)
    throw new Error(`cannot fork conversation ${history.conversationId}: Gemini has no transcript of it`);
  return [`--session-file=${conversation.path}`];
}

/** `--policy` replaces the user's policy directory and `policyPaths` setting, both of which must stay in effect. */
function preparePolicyPaths(request: LaunchRequest, userArguments: Argument[]): string[] {
  const { env, directory, agentDirectory, approvedCommands } = request;
  const hasPolicyFlag = hasFlag(userArguments, '--policy');
  const settings = [
    join(getConfigDirectory(env), 'settings.json'),
    join(directory, '.gemini/settings.json'),
    env.GEMINI_CLI_SYSTEM_SETTINGS_PATH ?? join(systemDirectory, 'settings.json'),
    env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH ?? join(systemDirectory, 'system-defaults.json'),
  ];
  const hasPolicyPaths = (path: string): boolean => /"policyPaths"/.test(readIfPresent(path) ?? '');
  if (approvedCommands.length === 0 || (!hasPolicyFlag && settings.some(hasPolicyPaths))) return [];

  const [hcomPolicyPath, userPolicyDirectory] = [
    join(agentDirectory, 'policy.toml'),
    join(getConfigDirectory(env), 'policies'),
  ];
  const commandPrefix = approvedCommands.map((command) => `hcom ${command}`);
  // Priority 0 is the lowest, so the user's rules take precedence.
  const rule = [{ toolName: 'run_shell_command', commandPrefix, decision: 'allow', priority: 0 }];
  writeFileIfChanged(hcomPolicyPath, stringify({ rule }));
  return hasPolicyFlag || !existsSync(userPolicyDirectory) ? [hcomPolicyPath] : [hcomPolicyPath, userPolicyDirectory];
}
