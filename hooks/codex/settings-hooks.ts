import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createJsonSettingsHooks } from '../common/json-settings-hooks.ts';
import type { SettingsHooks } from '../settings-hooks.ts';
import { buildHookEntries } from './launch.ts';
import { getCodexHome } from './names.ts';
import { getRulesPath, writeRules } from './rules.ts';

const hooks = createJsonSettingsHooks({
  cliName: 'codex',
  getSettingsPath: ({ env }) => join(getCodexHome(env), 'hooks.json'),
  buildHooks: buildHookEntries,
});

export const settingsHooks: SettingsHooks = {
  getStatus: hooks.getStatus,
  async add(request) {
    const change = await hooks.add(request);
    writeRules(request.env, request.shimPath, request.approvedCommands);
    return change.isChanged
      ? { ...change, advice: 'Codex asks you to review the new hooks when it next starts.' }
      : change;
  },
  async remove(request) {
    const hadRules = existsSync(getRulesPath(request.env));
    writeRules(request.env, request.shimPath, []);
    const change = await hooks.remove(request);
    return { ...change, isChanged: change.isChanged || hadRules };
  },
};
