// Gemini has no per-launch hooks, so ours are in an extension that all of the user's sessions load.

import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../src/lib/process/environment.ts';
import { buildCommandHooks, writeHookDirectory } from '../common/hook-directory.ts';
import { hookTimeoutSeconds } from '../common/hook-timeout.ts';
import type { SettingsHooks } from '../settings-hooks.ts';
import { hookTable } from './hooks.ts';
import { getConfigDirectory } from './names.ts';

/** Set only when hcom launches Gemini, which never filters `GEMINI_CLI_` variables from a hook's environment. */
export const shimVariable = 'GEMINI_CLI_HCOM_FRONT';

// A nested Gemini started by the agent inherits `shimVariable`, and is detected by GEMINI_CLI_IN_SHELL.
const command = `[ -x "$${shimVariable}" ] && [ -z "$GEMINI_CLI_IN_SHELL" ] || exit 0; exec "$${shimVariable}" hook gemini`;

export function installExtension(env: Environment): void {
  writeHookDirectory(
    getExtensionDirectory(env),
    'gemini-extension.json',
    buildCommandHooks(hookTable, () => ({ name: 'hcom', command, timeout: hookTimeoutSeconds * 1000 })),
  );
}

export const settingsHooks: SettingsHooks = {
  getStatus: async ({ env }) => ({
    path: getExtensionDirectory(env),
    isInstalled: existsSync(getExtensionDirectory(env)),
  }),
  async add({ env }) {
    const path = getExtensionDirectory(env);
    const isChanged = !existsSync(path);
    installExtension(env);
    const advice = 'Gemini does not pass its conversation id to commands, so these hooks work only with `hcom gemini`.';
    return { path, isChanged, advice };
  },
  async remove({ env }) {
    const path = getExtensionDirectory(env);
    const isChanged = existsSync(path);
    rmSync(path, { recursive: true, force: true });
    return { path, isChanged };
  },
};

function getExtensionDirectory(env: Environment): string {
  return join(getConfigDirectory(env), 'extensions/hcom');
}
