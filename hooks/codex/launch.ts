import { delimiter, dirname, join } from 'node:path';
import { quote } from 'shlex';
import type { LaunchRequest, PreparedLaunch } from '../agent-cli.ts';
import { type Argument, getFlagValues, hasFlag, joinTexts, splitArguments } from '../common/arguments.ts';
import type { HookEntries } from '../common/hook-directory.ts';
import { buildCommandHooks } from '../common/hook-directory.ts';
import { asObject, asObjectArray, asString } from '../common/json.ts';
import { encodeSubmitKey } from '../common/submit-key.ts';
import { type CommandLine, formatCommandLine, grammar, parseCommandLine } from './grammar.ts';
import { resolveHookTrust } from './hook-trust.ts';
import { getCodexHome } from './names.ts';
import { buildOverrideFlag, findConfiguredValue, findOverrideValue } from './overrides.ts';
import { contextEvents, hookTable, unsandboxedVariable } from './parse-hook.ts';
import { writeRules } from './rules.ts';

export async function prepareLaunch(request: LaunchRequest): Promise<PreparedLaunch> {
  const { env, executable, history } = request;
  const userArguments = parseCommandLine(request.args);
  const added = [
    // Codex's shared daemon would run every agent's hooks and commands with the first agent's environment.
    ...(userArguments.isExec || hasFlag(userArguments.flags, '--no-daemon') ? [] : ['--no-daemon']),
    ...(await buildHookFlags(userArguments.flags, request)),
    ...buildShellFlags(userArguments.flags, request),
    ...buildInstructionFlags(userArguments.flags, request),
  ];
  writeRules(env, request.shimPath, request.approvedCommands);
  const queueEnv = {
    HOME: env.HOME,
    PATH: env.PATH,
    CODEX_HOME: getCodexHome(env),
    CODEX_SQLITE_HOME: env.CODEX_SQLITE_HOME,
  };
  const submitBindings = findConfiguredValue(userArguments.flags, env, 'tui.keymap.composer.submit');
  const submitKey = encodeSubmitKey([submitBindings ?? []].flat().map(String));
  return {
    args: formatCommandLine({
      ...userArguments,
      ...buildHistoryAction(request),
      // The last value of a key wins, so our flags come last and include the user's values.
      flags: [...userArguments.flags, ...splitArguments(added, grammar)],
      prompt: request.prompt ? joinTexts(...userArguments.prompt, request.prompt) : userArguments.prompt,
    }),
    env: { [unsandboxedVariable]: isUnsandboxed(userArguments.flags) ? '1' : '' },
    conversationId: history?.isFork ? undefined : history?.conversationId,
    adapterState: {
      executable,
      queueEnv: JSON.stringify(queueEnv),
      hookFiles: JSON.stringify(listHookFiles(request)),
      ...(submitKey && { submitKey }),
    },
  };
}

export function buildHookEntries(command: string): HookEntries {
  return buildCommandHooks(hookTable, (event) => ({
    command,
    ...(contextEvents.includes(event) && { additionalContextLimit: 0 }),
  }));
}

function listHookFiles({ env, directory }: LaunchRequest): string[] {
  const directories = [getCodexHome(env), join(directory, '.codex')];
  return directories.flatMap((path) => [join(path, 'hooks.json'), join(path, 'config.toml')]);
}

async function buildHookFlags(userArguments: readonly Argument[], request: LaunchRequest): Promise<string[]> {
  const command = `HOOK_FRONT=${quote(request.shimPath)} exec ${quote(request.shimPath)} hook codex`;
  const flags = Object.entries(buildHookEntries(command)).flatMap(([name, entry]) =>
    buildOverrideFlag(`hooks.${name}`, [...asObjectArray(findOverrideValue(userArguments, `hooks.${name}`)), entry]),
  );
  const trust = {
    ...asObject(findOverrideValue(userArguments, 'hooks.state')),
    ...(await resolveHookTrust(command, flags, request)),
  };
  return [...flags, ...buildOverrideFlag('hooks.state', trust)];
}

/** Commands run in a login shell, which may reset PATH, and `shell_environment_policy` may drop any variable. */
function buildShellFlags(userArguments: readonly Argument[], { env, shimPath }: LaunchRequest): string[] {
  const toPolicyKey = (name: string): string => `shell_environment_policy.set.${name}`;
  const userPath = asString(findConfiguredValue(userArguments, env, toPolicyKey('PATH')));
  const variables = {
    PATH: userPath ? `${dirname(shimPath)}${delimiter}${userPath}` : env.PATH,
    HCOM_DIR: env.HCOM_DIR,
    HCOM_PROCESS_ID: env.HCOM_PROCESS_ID,
  };
  return Object.entries(variables).flatMap(([name, value]) =>
    value ? buildOverrideFlag(toPolicyKey(name), value) : [],
  );
}

function buildInstructionFlags(userArguments: readonly Argument[], { env, systemPrompt }: LaunchRequest): string[] {
  if (!systemPrompt) return [];
  const userInstructions = asString(findConfiguredValue(userArguments, env, 'developer_instructions'));
  return buildOverrideFlag('developer_instructions', joinTexts(userInstructions, systemPrompt).join(''));
}

function isUnsandboxed(userArguments: readonly Argument[]): boolean {
  return hasFlag(userArguments, '--yolo') || getFlagValues(userArguments, '--sandbox').at(-1) === 'danger-full-access';
}

function buildHistoryAction({ history }: LaunchRequest): Partial<CommandLine> {
  return history ? { action: history.isFork ? 'fork' : 'resume', target: [history.conversationId] } : {};
}
