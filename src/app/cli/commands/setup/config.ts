import { existsSync, renameSync } from 'node:fs';
import { split } from 'shlex';
import { assertPresetUsable } from '../../../../../terminals/index.ts';
import { changeAgentSetting } from '../../../../core/agents/agent-settings.ts';
import { type Caller, requireIdentity } from '../../../../core/agents/caller.ts';
import { requireAgent } from '../../../../core/agents/lookup.ts';
import { createTerminalContext } from '../../../../core/launch/terminal-context.ts';
import { changeSetting } from '../../../../core/runtime/change-setting.ts';
import { type ConfigKey, configKeys, findKey, getVariableName } from '../../../../core/runtime/config/keys.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { formatSuggestion } from '../../../../lib/text/format.ts';
import type { Agent } from '../../../../store/agent-record.ts';
import type { Command } from '../../command.ts';
import type { CommandContext } from '../../context.ts';
import { explainSettings, formatSettings } from '../../settings-report.ts';

interface Options {
  readonly instance?: string;
  readonly json?: boolean;
  readonly info?: boolean;
  readonly setup?: boolean;
  readonly unset?: boolean;
  readonly edit?: boolean;
  readonly reset?: boolean;
}

export const command: Command<Options> = {
  usage: ['config [KEY [VALUE]] [OPTIONS]', 'config -i NAME|self [KEY [VALUE]]'],
  summary: 'Show or change settings',
  details: "Precedence, highest first: an agent's own setting, the variable HCOM_KEY, config.toml, the default.",
  options: [
    ['-i, --instance <name>', "one agent's settings"],
    ['--info', 'explain the key, or all keys'],
    ['--setup', 'the same as --info, which says what a terminal needs'],
    ['--unset', 'remove the key'],
    ['--json', 'print JSON'],
    ['--edit', 'open config.toml in your editor'],
    ['--reset', 'rename config.toml to a backup'],
  ],
  examples: [
    'hcom config',
    'hcom config terminal --info',
    "hcom config claude_args '--model opus'",
    'hcom config -i luna tag api',
  ],
  allowsUnknownOptions: true,

  async run(context, { options, operands: [name, ...words], trailingArgs = [], getCaller }) {
    if (options.edit) return editConfigFile(context);
    if (options.reset && name === undefined) return resetConfigFile(context);
    rejectUnsupportedSyntax(name, options);
    const agent = resolveTargetAgent(context, options.instance, getCaller);
    const shouldExplain = options.info || options.setup;
    const value = words.length + trailingArgs.length > 0 ? [...words, ...trailingArgs].join(' ') : undefined;
    const isChange = (value !== undefined && !shouldExplain) || options.unset || options.reset;
    const key = name === undefined ? undefined : findKey(name);
    if (name !== undefined && !key) return handleUnknownKey(context, name, !isChange && !options.info);
    if (key && isChange) return applySettingChange(context, key, agent, value);
    const keys = key ? [key] : configKeys.filter(({ isPerAgent }) => isPerAgent || !agent);
    context.writeStdout(
      shouldExplain ? await explainSettings(context, keys) : formatSettings(context, keys, agent, options),
    );
    return 0;
  },
};

function rejectUnsupportedSyntax(name: string | undefined, { unset }: Options): void {
  if (name === undefined && unset) throw new HcomError('specify the setting to unset. See: hcom config');
  if (name === 'get' || name === 'set' || name?.includes('='))
    throw new HcomError('to read a setting: hcom config KEY. To change it: hcom config KEY VALUE');
}

function resolveTargetAgent(
  { runtime }: CommandContext,
  instance: string | undefined,
  getCaller: () => Caller,
): Agent | undefined {
  if (instance === undefined) return undefined;
  return instance === 'self' ? requireIdentity(getCaller()) : requireAgent(runtime.store, instance);
}

async function applySettingChange(
  context: CommandContext,
  key: ConfigKey,
  agent: Agent | undefined,
  value: string | undefined,
): Promise<number> {
  const { runtime, writeStdout, writeStderr, env } = context;
  if (key.name === 'terminal' && value && !['here', 'print'].includes(value)) {
    await assertPresetUsable({ preset: value }, createTerminalContext(runtime, context));
  }
  if (agent) changeAgentSetting(runtime, agent, key, value);
  else changeSetting(runtime, key, value);
  const subject = agent ? `${key.name} of ${agent.name}` : getVariableName(key);
  writeStdout(value === undefined ? `Unset ${subject}\n` : `Set ${subject} = ${value}\n`);
  if (!agent && env[getVariableName(key)])
    writeStderr(`${getVariableName(key)} is set in your environment, and overrides config.toml.\n`);
  return 0;
}

/** Reading an unknown key succeeds, because scripts read keys that only the Rust hcom has. */
function handleUnknownKey({ writeStdout, writeStderr }: CommandContext, name: string, isReading: boolean): number {
  const names = configKeys.map((key) => key.name);
  const errorMessage = `there is no setting '${name}'.${formatSuggestion(name, names)} See: hcom config --info`;
  if (/^(hcom_)?relay/i.test(name) && !isReading)
    throw new HcomError('the relay is not configured with hcom config. See: hcom relay --help');
  if (!isReading || name.startsWith('-')) throw new HcomError(errorMessage);
  writeStdout(`HCOM_${name.toUpperCase().replace(/^HCOM_/, '')}: (not set)\n`);
  writeStderr(`Note: ${errorMessage}\n`);
  return 0;
}

async function editConfigFile({ runtime, env }: CommandContext): Promise<number> {
  const { execaSync } = await import('../../../../lib/process/execa.ts');
  const [editor = 'vi', ...args] = split(env.VISUAL || env.EDITOR || 'vi');
  const { code: spawnErrorCode, exitCode } = execaSync(editor, [...args, runtime.paths.config], {
    stdio: 'inherit',
    reject: false,
  });
  if (spawnErrorCode)
    throw new HcomError(`cannot run the editor '${editor}'. Set EDITOR, or open ${runtime.paths.config} yourself.`);
  runtime.config.assertValid(env);
  return exitCode ?? 1;
}

function resetConfigFile({ runtime: { paths }, writeStdout }: CommandContext): number {
  const backupPath = `${paths.config}.${Date.now()}.bak`;
  const hasConfigFile = existsSync(paths.config);
  if (hasConfigFile) renameSync(paths.config, backupPath);
  writeStdout(
    hasConfigFile ? `The defaults apply. Your settings are kept in ${backupPath}\n` : 'The defaults apply already.\n',
  );
  return 0;
}
