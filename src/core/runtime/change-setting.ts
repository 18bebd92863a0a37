import { HcomError } from '../../lib/errors.ts';
import { editToml } from './config/edit.ts';
import { type ConfigKey, normalizeValue } from './config/keys.ts';
import type { RuntimeContext } from './runtime-context.ts';

/** Writes a setting to `config.toml`, or removes it if `rawValue` is undefined. A value set this way is trusted. */
export function changeSetting(runtime: RuntimeContext, key: ConfigKey, rawValue: string | undefined): void {
  const value = parseSettingValue(key, rawValue);
  editToml(runtime.paths.config, key.path, value !== undefined && key.type ? JSON.parse(value) : value);
  if (value !== undefined && key.isExecutable?.(value)) runtime.config.trustSetting(key.path, value);
  runtime.changeNotifier.notify();
}

export function parseSettingValue(key: ConfigKey, rawValue: string | undefined): string | undefined {
  if (rawValue === undefined) return undefined;
  const value = normalizeValue(key, rawValue);
  const expected = key.validate?.(value);
  if (expected) throw new HcomError(`${key.name} must be ${expected}, not '${rawValue}'.`);
  return key.type === 'number' ? String(Number(value)) : value;
}
