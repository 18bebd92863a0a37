// Codex runs a command that matches an allow rule outside its sandbox. Our rules name the shim by absolute path: a rule
// for plain `hcom` would also match any executable of that name that an agent puts on its PATH. The PreToolUse hook
// therefore rewrites `hcom …` to that path before Codex evaluates the rules.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shlex';
import type { Environment } from '../../src/lib/process/environment.ts';
import { writeFileIfChanged } from '../common/files.ts';
import { formatCalls, parseLiteralCalls } from '../common/literal-calls.ts';
import { getCodexHome } from './names.ts';

export function getRulesPath(env: Environment): string {
  return join(getCodexHome(env), 'rules/hcom-approved.rules');
}

/** Codex has no flag for rules, so they need a file. It is deleted if `approvedCommands` is empty. */
export function writeRules(env: Environment, shimPath: string, approvedCommands: readonly string[]): void {
  if (approvedCommands.length === 0) {
    rmSync(getRulesPath(env), { force: true });
    return;
  }
  const rules = approvedCommands.map((command) => {
    const pattern = JSON.stringify([...buildShimArgv(shimPath), ...command.split(' ')]);
    return `prefix_rule(pattern=${pattern}, decision="allow")\n`;
  });
  writeFileIfChanged(
    getRulesPath(env),
    `# hcom rewrites this file at each launch. To remove it: hcom hooks remove codex\n${rules.join('')}`,
  );
}

/** Returns undefined if `commandLine` does anything but call hcom; it then stays in the sandbox. */
export function rewriteForRule(commandLine: string, shimPath: string): string | undefined {
  const calls = parseLiteralCalls(commandLine);
  return calls && formatCalls(calls, buildShimArgv(shimPath));
}

/** The argv prefix of our rules. Codex matches no rule against a quoted first word, hence `command`. */
function buildShimArgv(shimPath: string): string[] {
  return quote(shimPath) === shimPath ? [shimPath] : ['command', shimPath];
}
