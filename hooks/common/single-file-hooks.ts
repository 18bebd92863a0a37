import { existsSync, rmSync } from 'node:fs';
import type { SettingsHooks, SettingsRequest } from '../settings-hooks.ts';
import { readIfPresent, writeFileIfChanged } from './files.ts';

/** Installs hooks as a separate file in a directory that the CLI scans, so that no user file is edited. */
export function createSingleFileHooks(
  getPath: (request: SettingsRequest) => string,
  buildContent: (request: SettingsRequest) => string,
): SettingsHooks {
  return {
    getStatus: async (request) => ({ path: getPath(request), isInstalled: existsSync(getPath(request)) }),
    async add(request) {
      const [path, text] = [getPath(request), buildContent(request)];
      const isChanged = readIfPresent(path) !== text;
      writeFileIfChanged(path, text);
      return { path, isChanged };
    },
    async remove(request) {
      const path = getPath(request);
      const isChanged = existsSync(path);
      rmSync(path, { force: true });
      return { path, isChanged };
    },
  };
}
