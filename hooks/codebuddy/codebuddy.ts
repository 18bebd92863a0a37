import { join } from 'node:path';
import type { AgentCli } from '../agent-cli.ts';
import { mergeArguments } from '../common/arguments.ts';
import { grammar } from './grammar.ts';
import { hooks } from './hooks.ts';
import { getConfigDirectory } from './names.ts';
import { parseScreen } from './screen.ts';

export const codebuddy: AgentCli = {
  name: 'codebuddy',
  aliases: ['cbc'],
  label: 'CodeBuddy',
  executable: 'codebuddy',
  installCommand: 'npm install -g @tencent-ai/codebuddy-code',
  maxCount: 10,
  markers: [
    'CODEBUDDY_SESSION_ID',
    'CODEBUDDY_PROJECT_DIR',
    'CODEBUDDY_PLUGIN_DIRS',
    'CODEBUDDY_SERVICE_PROXY_URL',
    'CODEBUDDY_ARTIFACTS',
    'CODEBUDDY_CURRENT_MODEL_ID',
    'CODEBUDDY_ROOT_REQUEST_ID',
    'CODEBUDDY_CONVERSATION_REQUEST_ID',
    'CODEBUDDY_CONVERSATION_MESSAGE_ID',
  ],
  conversationVariable: 'CODEBUDDY_SESSION_ID',
  configVariables: ['CODEBUDDY_CONFIG_DIR'],
  prepareLaunch: async (request) => (await import('./launch.ts')).prepareLaunch(request),
  parseScreen,
  getWakePlan: () => ({ routes: ['typing'], limitation: 'CodeBuddy is woken only by typing', enterDelayMs: 100 }),
  hooks,
  mergeArgs: (saved, overrides) => mergeArguments(saved, overrides, grammar),
  getSkillsDirectory: (env) => join(getConfigDirectory(env), 'skills'),
  loadTranscripts: async () => (await import('./transcripts.ts')).transcripts,
  loadSettingsHooks: async () => (await import('./launch.ts')).settingsHooks,
};
