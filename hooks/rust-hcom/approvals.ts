// Permission rules that the Rust hcom wrote into CLIs' settings still pre-approve `hcom` after it has been replaced.

import { dirname, join, resolve } from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import type { Environment } from '../../src/lib/process/environment.ts';
import { getConfigDirectory as getClaudeDirectory } from '../claude/names.ts';
import { getCodexHome } from '../codex/names.ts';
import { resolveHomePath } from '../common/directories.ts';
import { readIfPresent, stripByteOrderMark } from '../common/files.ts';
import { asObject, asObjectArray } from '../common/json.ts';
import { getConfigDirectory as getGeminiDirectory } from '../gemini/names.ts';

export interface LeftoverApproval {
  readonly path: string;
  /** The hcom subcommands that the file pre-approves and this hcom would not. */
  readonly commands: readonly string[];
}

/** Extracts the allow rules from a file's text. */
type RuleReader = (text: string) => unknown;

/** These let an agent answer another agent's dialog, or change what hcom executes. */
const riskyCommands = ['term', 'config', 'hooks', 'relay'];

const readPermissionRules: RuleReader = (text) => asObject(asObject(parseJson(text)).permissions).allow;
const readCodexRules: RuleReader = (text) => text.match(/^prefix_rule\(.*decision ?= ?"allow".*/gm);
const readGeminiRules: RuleReader = (text) => filterAllowRules(parseToml(text).rule);
const readKimiRules: RuleReader = (text) => filterAllowRules(asObject(parseToml(text).permission).rules);

export function findLeftoverApprovals(env: Environment, directory: string): LeftoverApproval[] {
  // With HCOM_DIR set, the Rust hcom used its parent as the home directory.
  const homes = env.HCOM_DIR ? [env, { HOME: dirname(resolve(directory, env.HCOM_DIR)) }] : [env];
  return [...new Map(homes.flatMap(listRuleFiles))].flatMap(([path, read]) => {
    const rules = readRules(path, read);
    // As in `Bash(hcom term:*)`, or Codex's `["hcom", "term"]`.
    const commands = riskyCommands.filter((command) => new RegExp(`\\bhcom[\\\\", ]+${command}\\b`).test(rules));
    return commands.length > 0 ? [{ path, commands }] : [];
  });
}

function listRuleFiles(env: Environment): [string, RuleReader][] {
  return [
    [join(getClaudeDirectory(env), 'settings.json'), readPermissionRules],
    [join(getCodexHome(env), 'rules/hcom.rules'), readCodexRules],
    [join(getGeminiDirectory(env), 'policies/hcom.toml'), readGeminiRules],
    [join(getGeminiDirectory(env), 'antigravity-cli/settings.json'), readPermissionRules],
    [resolveHomePath(env, '.cursor/cli-config.json'), readPermissionRules],
    [resolveHomePath(env, '.config/cursor/cli-config.json'), readPermissionRules],
    [resolveHomePath(env, '.kimi-code/config.toml'), readKimiRules],
  ];
}

function readRules(path: string, read: RuleReader): string {
  try {
    return JSON.stringify(read(stripByteOrderMark(readIfPresent(path) ?? '')) ?? []);
  } catch {
    // The CLI cannot load the file either, so it approves nothing.
    return '';
  }
}

function filterAllowRules(rules: unknown): unknown[] {
  return asObjectArray(rules).filter(({ decision }) => decision === 'allow');
}
