import { type ConfigKey, getVariableName } from '../../core/runtime/config/keys.ts';
import { toSingleLine } from '../../lib/text/format.ts';
import { stringifySorted } from '../../lib/text/json.ts';
import { formatTable } from '../../lib/text/table.ts';
import type { Agent } from '../../store/agent-record.ts';
import type { CommandContext } from './context.ts';
import { formatTerminalReport } from './terminal-report.ts';

/** Formats the values of `keys`, globally or for `agent`. A single key prints only its value, for scripts. */
export function formatSettings(
  { runtime: { config, paths }, env }: CommandContext,
  keys: readonly ConfigKey[],
  agent: Agent | undefined,
  { json }: { readonly json?: boolean },
): string {
  config.assertValid(env);
  const scope = { env, agent: agent && { settings: { ...agent.settings, tag: agent.tag ?? '' } } };
  const settings = keys.map((key) => ({ key, ...config.getSetting(key, scope) }));
  const [singleSetting] = settings.length === 1 ? settings : [];
  const byVariable = Object.fromEntries(settings.map(({ key, value }) => [getVariableName(key), value]));
  if (json) return `${stringifySorted(byVariable, singleSetting ? undefined : 2)}\n`;
  if (singleSetting) return `${singleSetting.value || `${getVariableName(singleSetting.key)}: (not set)`}\n`;
  const rows = settings.map(({ key, value, source }) => [key.name, `[${source}]`, toSingleLine(value, 60)]);
  return `${formatTable(rows)}\nFile: ${paths.config}\n`;
}

/** Describes `keys`. For a single key, adds its value, default, config path and variable. */
export async function explainSettings(context: CommandContext, keys: readonly ConfigKey[]): Promise<string> {
  const [key] = keys;
  if (!key || keys.length > 1) return formatTable(keys.map(({ name, description }) => [name, description]));
  const { value, source } = context.runtime.config.getSetting(key, context);
  const detailTable = formatTable([
    ['  Now', `${value || '(not set)'} [${source}]`],
    ['  Default', key.defaultValue || '(not set)'],
    ['  In the file', key.path],
    ['  Variable', getVariableName(key)],
  ]);
  return `${key.name}: ${key.description}\n${detailTable}${key.name === 'terminal' ? `\n${await formatTerminalReport(context)}` : ''}`;
}
