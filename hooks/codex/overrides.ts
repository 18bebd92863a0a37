// Codex's `-c KEY=VALUE` flags. They form one config layer, in which the last value of a repeated key wins.

import { join } from 'node:path';
import { parse } from 'smol-toml';
import type { Environment } from '../../src/lib/process/environment.ts';
import { type Argument, getFlagValues } from '../common/arguments.ts';
import { readIfPresent, stripByteOrderMark } from '../common/files.ts';
import { asObject, isJsonObject, type JsonObject } from '../common/json.ts';
import { getCodexHome } from './names.ts';

export function buildOverrideFlag(key: string, value: unknown): string[] {
  return ['-c', `${key}=${formatInlineToml(value)}`];
}

/** Returns the value of the dotted `key` in the user's `-c` flags. */
export function findOverrideValue(flags: readonly Argument[], key: string): unknown {
  const layers = getFlagValues(flags, '--config').map((setting) => {
    const [, name, value = ''] = /^([^=]*)=(.*)$/s.exec(setting) ?? [];
    // Codex treats a value that is not valid TOML as a string.
    return tryParseToml(`${name}=${value}`) ?? tryParseToml(`${name}=${formatInlineToml(value)}`);
  });
  return findLastValue(layers, key);
}

/** Returns the value of the dotted `key` from `flags`, else the selected profile, else `config.toml`. */
export function findConfiguredValue(flags: readonly Argument[], env: Environment, key: string): unknown {
  const files = ['config.toml', ...getFlagValues(flags, '--profile').map((profile) => `${profile}.config.toml`)];
  const layers = files.map((file) => tryParseToml(readIfPresent(join(getCodexHome(env), file)) ?? ''));
  return findOverrideValue(flags, key) ?? findLastValue(layers, key);
}

function findLastValue(layers: readonly unknown[], key: string): unknown {
  const values = layers.map((layer) => key.split('.').reduce((table, part) => asObject(table)[part], layer));
  return values.findLast((value) => value !== undefined);
}

/** Ignores invalid TOML, which Codex reports itself. */
function tryParseToml(text: string): JsonObject | undefined {
  try {
    return parse(stripByteOrderMark(text));
  } catch {
    return undefined;
  }
}

/** TOML libraries serialize tables as sections, but a flag needs inline tables. */
function formatInlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(formatInlineToml).join(',')}]`;
  if (!isJsonObject(value)) return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
  const pairs = Object.entries(value).map(([key, item]) => `${formatInlineToml(key)}=${formatInlineToml(item)}`);
  return `{${pairs.join(',')}}`;
}
