import { statSync } from 'node:fs';
import { join as joinWords } from 'shlex';
import { parse } from 'smol-toml';
import { getErrorMessage, HcomError } from '../../../lib/errors.ts';
import { readText } from '../../../lib/fs/files.ts';
import type { Environment } from '../../../lib/process/environment.ts';
import type { Paths } from '../paths.ts';
import { isStateExposed, isTrusted, saveTrust } from '../trust.ts';
import type { BooleanSettingName, NumberSettingName, SettingName } from './keys.ts';
import { type ConfigKey, configKeys, findKey, getCliKeyName, getKey, getVariableName, normalizeValue } from './keys.ts';
import { findMisspelledKeys } from './misspellings.ts';

export interface Setting {
  readonly value: string;
  readonly source: 'agent' | 'env' | 'file' | 'default';
  /** Why the user's value was ignored. */
  readonly error?: string;
}

export interface SettingScope {
  readonly env?: Environment;
  readonly agent?: { readonly settings?: Readonly<Record<string, string>> };
}

interface LoadedConfig {
  readonly fingerprint: string;
  readonly document: object;
  readonly error?: string;
}

/**
 * Reads settings. In order of precedence: per-agent value, environment, `config.toml`, default. An invalid value is
 * ignored so that delivery continues; commands that start processes call `assertValid` first.
 */
export class Config {
  readonly #paths: Paths;
  #loaded: LoadedConfig = { fingerprint: '', document: {} };

  constructor(paths: Paths) {
    this.#paths = paths;
  }

  getString(name: SettingName, scope?: SettingScope): string {
    return this.getSetting(getKey(name), scope).value;
  }

  /** One of a CLI's own settings, such as `args`. Empty for a CLI that is declared in `config.toml`, which has none. */
  getCliSetting(cliName: string, setting: string, scope?: SettingScope): string {
    const key = findKey(getCliKeyName(cliName, setting));
    return key ? this.getSetting(key, scope).value : '';
  }

  getNumber(name: NumberSettingName, scope?: SettingScope): number {
    return Number(this.getString(name, scope));
  }

  getBoolean(name: BooleanSettingName, scope?: SettingScope): boolean {
    return this.getString(name, scope) === 'true';
  }

  getSetting(key: ConfigKey, { env, agent }: SettingScope = {}): Setting {
    const agentValue = agent?.settings?.[key.name];
    if (agentValue !== undefined) return { value: agentValue, source: 'agent' };
    const variable = env?.[getVariableName(key)];
    if (variable) return validateSetting(key, variable, 'env', getVariableName(key));
    const fileValue = this.#readFileValue(key);
    if (fileValue === undefined) return { value: key.defaultValue, source: 'default' };
    const errorMessage = key.isExecutable?.(fileValue) ? this.findTrustError(key.path, fileValue) : undefined;
    if (errorMessage) return { value: key.defaultValue, source: 'default', error: errorMessage };
    return validateSetting(key, fileValue, 'file', `${key.path} in ${this.#paths.config}`);
  }

  /** The raw value at a dotted path in `config.toml`. */
  getValueAtPath(path: string): unknown {
    const getChild = (table: unknown, part: string): unknown => (table as Record<string, unknown> | undefined)?.[part];
    return path.split('.').reduce(getChild, this.#load().document);
  }

  listErrors(env: Environment): string[] {
    const keyErrors = configKeys.map((key) => this.getSetting(key, { env }).error);
    const { error: errorMessage, document } = this.#load();
    return [errorMessage, ...findMisspelledKeys(document, this.#paths.config), ...keyErrors].filter(
      (errorMessage) => errorMessage !== undefined,
    );
  }

  assertValid(env: Environment): void {
    const errors = this.listErrors(env);
    if (errors.length > 0) throw new HcomError(errors.join('\n'));
  }

  /** Returns an error message if this executable setting requires trust and does not have it. */
  findTrustError(path: string, value: string): string | undefined {
    const { config } = this.#paths;
    if (!isStateExposed(this.#paths) || isTrusted(this.#paths, `${config}#${path}`, value)) return undefined;
    return `${path} in ${config} starts a program and is not trusted yet. Read it, then run: hcom hooks trust`;
  }

  trustSetting(path: string, value: string): void {
    saveTrust(this.#paths, `${this.#paths.config}#${path}`, value);
  }

  /** The executable settings in `config.toml`, by path. */
  listCommandSettings(): Map<string, string> {
    const settings = new Map<string, string>();
    for (const key of configKeys) {
      const fileValue = this.#readFileValue(key);
      if (fileValue !== undefined && key.isExecutable?.(fileValue)) settings.set(key.path, fileValue);
    }
    if (this.getValueAtPath('cli')) settings.set('cli', JSON.stringify(this.getValueAtPath('cli')));
    return settings;
  }

  #readFileValue(key: ConfigKey): string | undefined {
    const value = this.getValueAtPath(key.path);
    if (!Array.isArray(value)) return typeof value === 'object' ? JSON.stringify(value) : value?.toString();
    return key.isExecutable ? joinWords(value.map(String)) : value.join(',');
  }

  #load(): LoadedConfig {
    const stat = statSync(this.#paths.config, { throwIfNoEntry: false });
    const fingerprint = stat ? `${stat.ino} ${stat.ctimeMs} ${stat.size}` : '';
    if (fingerprint === this.#loaded.fingerprint) return this.#loaded;
    try {
      this.#loaded = { fingerprint, document: parse(readText(this.#paths.config) ?? '') };
    } catch (error) {
      const errorMessage = `cannot read ${this.#paths.config}. Fix it with: hcom config --edit\n${getErrorMessage(error).trimEnd()}`;
      this.#loaded = { fingerprint, document: this.#loaded.document, error: errorMessage };
    }
    return this.#loaded;
  }
}

function validateSetting(key: ConfigKey, rawValue: string, source: Setting['source'], location: string): Setting {
  const value = normalizeValue(key, rawValue);
  const expected = key.validate?.(value);
  if (!expected) return { value, source };
  return { value: key.defaultValue, source: 'default', error: `${location} must be ${expected}, not '${rawValue}'.` };
}
