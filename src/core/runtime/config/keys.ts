import { split } from 'shlex';
import { agentClis } from '../../../../hooks/index.ts';

export interface ConfigKey {
  readonly name: string;
  /** The dotted path in `config.toml`. */
  readonly path: string;
  readonly defaultValue: string;
  readonly description: string;
  /** The TOML type, if it is not a string. */
  readonly type?: 'number' | 'boolean';
  /** The value consists of case-insensitive keywords. */
  readonly isKeyword?: boolean;
  /** Returns a description of the expected value if `value` is invalid. */
  readonly validate?: (value: string) => string | undefined;
  /** Whether `value` makes hcom run a program, and so requires trust in a directory that others can write. */
  readonly isExecutable?: (value: string) => boolean;
  /** Whether `config -i` can set it for one agent. */
  readonly isPerAgent?: boolean;
}

type KeyOptions = Omit<ConfigKey, 'name' | 'path' | 'defaultValue' | 'description'>;

export const tagPattern = /^[a-z0-9][a-z0-9_-]{0,63}$/i;
export const tagFormat = "up to 64 letters, digits, '-' and '_', starting with a letter or digit";

const perAgent: KeyOptions = { isPerAgent: true };
const executable: KeyOptions = { isExecutable: (value) => value !== '' };
const booleanValue: KeyOptions & { type: 'boolean' } = {
  type: 'boolean',
  validate: (value) => (/^(true|false)$/.test(value) ? undefined : 'true or false'),
};

const requirePattern = (pattern: RegExp, expectedFormat: string): KeyOptions => ({
  validate: (value) => (value === '' || pattern.test(value) ? undefined : expectedFormat),
});

const requireIntegerRange = (min: number, max: number): KeyOptions & { type: 'number' } => ({
  type: 'number',
  validate: (value) =>
    /^\d+$/.test(value) && Number(value) >= min && Number(value) <= max
      ? undefined
      : `an integer from ${min} to ${max}`,
});

const requireChoice = (...choices: string[]): KeyOptions => ({
  isKeyword: true,
  validate: (value) => (choices.includes(value) ? undefined : `one of ${choices.filter(Boolean).join(', ')}`),
});

const requireChoiceList = (...choices: string[]): KeyOptions => ({
  isKeyword: true,
  validate: (value) =>
    value.split(',').every((item) => item.trim() === '' || choices.includes(item.trim()))
      ? undefined
      : `a comma-separated list of ${choices.join(', ')}`,
});

const shellWords: KeyOptions = {
  validate(value) {
    try {
      split(value);
      return undefined;
    } catch {
      return 'arguments quoted as for a shell';
    }
  },
};

/** The first of `options` gives the key's `type`. */
function defineKey<Name extends string, Options extends KeyOptions[]>(
  name: Name,
  path: string,
  defaultValue: string,
  description: string,
  ...options: Options
): ConfigKey & { name: Name } & (Options extends [infer First, ...unknown[]] ? First : unknown) {
  return Object.assign({ name, path, defaultValue, description }, ...options);
}

// biome-ignore format: a table reads best with a row per line
const generalKeys = [
  defineKey('tag', 'launch.tag', '', 'The tag of new agents', requirePattern(tagPattern, tagFormat), perAgent),
  defineKey('hints', 'launch.hints', '', 'Text appended to each delivery', perAgent),
  defineKey('notes', 'launch.notes', '', "Text appended to an agent's instructions"),
  defineKey('terminal', 'terminal.active', 'default', 'Where new agents open: a preset, or a command with {script}', { isExecutable: (value) => value.includes('{script}') }),
  defineKey('title_mode', 'terminal.title_mode', 'combined', "What a pane's label shows: name and state (combined), the name (label), or nothing new (off)", requireChoice('combined', 'label', 'off')),
  defineKey('timeout', 'preferences.timeout', '86400', 'Seconds that listen waits', requireIntegerRange(1, 86_400), perAgent),
  defineKey('launch_timeout', 'launch.timeout', '10', 'Seconds that a launch waits for its first agent; each further one adds 1', requireIntegerRange(0, 3600)),
  defineKey('subagent_timeout', 'launch.subagent_timeout', '30', 'Seconds that a joined subagent waits for mail before it ends', requireIntegerRange(1, 86_400), perAgent),
  defineKey('auto_subscribe', 'launch.auto_subscribe', 'collision', 'The events that every agent is subscribed to', requireChoiceList('collision', 'created', 'stopped', 'blocked', 'file_edit'), perAgent),
  defineKey('auto_approve', 'preferences.auto_approve', 'true', "Pre-approve hcom's messaging and read-only commands", booleanValue),
  defineKey('auto_trust_workspace', 'launch.auto_trust_workspace', 'false', "Accepted for scripts, and ignored: hcom never answers a CLI's workspace trust prompt", booleanValue),
  defineKey('name_export', 'preferences.name_export', '', "An additional environment variable set to the agent's name", requirePattern(/^[a-z_]\w*$/i, 'the name of a variable'), executable),
  defineKey('loop_limit', 'mail.loop_limit', '100', 'Messages in a chain with no tool call or user input in between before its agents are paused; 0 never pauses', requireIntegerRange(0, 1_000_000)),
  defineKey('hold_notice', 'mail.hold_notice', '30', 'Seconds that mail may be held before its sender and the user are notified', requireIntegerRange(1, 86_400)),
  defineKey('notify', 'notify.by', 'terminal', 'How the user is notified that an agent needs them', requireChoiceList('terminal', 'desktop', 'command')),
  defineKey('notify_command', 'notify.command', '', 'The command that notify = "command" runs', shellWords, executable),
  defineKey('spawn_depth', 'launch.spawn_depth', '3', 'The maximum nesting depth of agents spawned by agents', requireIntegerRange(0, 100)),
  defineKey('spawn_count', 'launch.spawn_count', '50', 'The maximum number of live agents spawned by agents', requireIntegerRange(0, 10_000)),
  defineKey('archive_days', 'preferences.archive_days', '7', 'Days after which status events move to the archive; 0 keeps them in the log', requireIntegerRange(0, 36_500)),
  defineKey('stop_gate', 'preferences.stop_gate', 'false', "Continue an agent's turn, once, if it ends with an open request or task", booleanValue, perAgent),
  defineKey('compact_notes', 'launch.compact_notes', '', 'What an agent must keep when it compacts its conversation', perAgent),
  defineKey('http_port', 'hub.http_port', '0', "The port of the hub's HTTP and MCP endpoint; 0 picks a free one", requireIntegerRange(0, 65_535)),
  defineKey('checkpoint_turns', 'preferences.checkpoint_turns', '0', 'Turns between git checkpoints; 0 disables them', requireIntegerRange(0, 10_000), { isExecutable: (value) => value !== '0' }),
  ] as const;

type GeneralKey = (typeof generalKeys)[number];
export type NumberSettingName = Extract<GeneralKey, { type: 'number' }>['name'];
export type BooleanSettingName = Extract<GeneralKey, { type: 'boolean' }>['name'];
export type SettingName = GeneralKey['name'];

// biome-ignore format: one row per line
export const configKeys: readonly ConfigKey[] = [
  ...generalKeys,
  ...agentClis.flatMap(({ name, label, launchSettings = [] }) => [
    defineKey(getCliKeyName(name, 'args'), `launch.${name}.args`, '', `Arguments for every ${label}`, shellWords, executable),
    defineKey(getCliKeyName(name, 'system_prompt'), `launch.${name}.system_prompt`, '', `A system prompt for every ${label}`),
    ...launchSettings.map((choice) => defineKey(getCliKeyName(name, choice.name), `launch.${name}.${choice.name}`, '', choice.description, requireChoice('', ...Object.keys(choice.args)), executable)),
  ]),
];

const keysByName = new Map(configKeys.map((entry) => [entry.name, entry]));

/** Accepts `tag`, `TAG` or `HCOM_TAG`. */
export function findKey(name: string): ConfigKey | undefined {
  return keysByName.get(name) ?? keysByName.get(name.toLowerCase().replace(/^hcom_/, ''));
}

export function getKey(name: SettingName): ConfigKey {
  return keysByName.get(name) as ConfigKey;
}

export function getVariableName({ name }: ConfigKey): string {
  return `HCOM_${name.toUpperCase()}`;
}

/** The name of one CLI's setting, such as its `args`. */
export function getCliKeyName(cli: string, setting: string): string {
  return `${cli.replaceAll('-', '_')}_${setting}`;
}

/** Converts keywords and boolean synonyms, such as `yes` and `off`, to their canonical form. */
export function normalizeValue(entry: ConfigKey, value: string): string {
  if (entry.isKeyword) return value.trim().toLowerCase();
  if (entry.type !== 'boolean') return value;
  if (/^(1|true|yes|on)$/i.test(value)) return 'true';
  return /^(0|false|no|off)$/i.test(value) ? 'false' : value;
}
