import type { AgentCli } from '../agent-cli.ts';
import { mergeArguments } from '../common/arguments.ts';
import { getSharedSkillsDirectory } from '../common/directories.ts';
import { grammar } from './grammar.ts';
import { hooks } from './hooks.ts';
import { parseScreen } from './screen.ts';

export const copilot: AgentCli = {
  name: 'copilot',
  aliases: [],
  label: 'Copilot',
  executable: 'copilot',
  installCommand: 'npm install -g @github/copilot',
  maxCount: 10,
  markers: ['COPILOT_CLI', 'COPILOT_AGENT_SESSION_ID', 'COPILOT_LOADER_PID', 'COPILOT_CLI_RESOLVED_DIST_DIR'],
  conversationVariable: 'COPILOT_AGENT_SESSION_ID',
  configVariables: ['COPILOT_HOME'],
  prepareLaunch: async (request) => (await import('./launch.ts')).prepareLaunch(request),
  parseScreen,
  getWakePlan: () => ({ routes: ['typing'], limitation: 'Copilot is woken only by typing', enterDelayMs: 100 }),
  hooks,
  mergeArgs: (saved, overrides) => mergeArguments(saved, overrides, grammar),
  getSkillsDirectory: getSharedSkillsDirectory,
  loadTranscripts: async () => (await import('./transcripts.ts')).transcripts,
  loadSettingsHooks: async () => (await import('./launch.ts')).settingsHooks,
};
