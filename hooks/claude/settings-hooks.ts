import { join } from 'node:path';
import { createJsonSettingsHooks } from '../common/json-settings-hooks.ts';
import type { SettingsHooks } from '../settings-hooks.ts';
import { buildAllowRule, buildHookEntries } from './launch.ts';
import { getConfigDirectory } from './names.ts';

export const settingsHooks: SettingsHooks = createJsonSettingsHooks({
  cliName: 'claude',
  getSettingsPath: ({ env }) => join(getConfigDirectory(env), 'settings.json'),
  buildHooks: (command) => buildHookEntries({ command }),
  buildAllowRule,
});
