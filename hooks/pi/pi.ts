import type { AgentCli } from '../agent-cli.ts';
import { mergeArguments } from '../common/arguments.ts';
import { getSharedSkillsDirectory } from '../common/directories.ts';
import { pluginProtocol } from '../common/plugin-protocol.ts';
import { createWakeFileRoute } from '../common/wake-file.ts';
import { expandShortFlags, grammar } from './grammar.ts';
import { parseScreen } from './screen.ts';

export const pi: AgentCli = {
  name: 'pi',
  aliases: ['pi-agent'],
  label: 'Pi',
  executable: 'pi',
  installCommand: 'npm install -g @earendil-works/pi-coding-agent',
  maxCount: 10,
  markers: ['PI_CODING_AGENT', 'PI_SESSION_ID', 'PI_SESSION_FILE'],
  conversationVariable: 'PI_SESSION_ID',
  configVariables: ['PI_CODING_AGENT_DIR'],
  prepareLaunch: async (request) => (await import('./launch.ts')).prepareLaunch(request),
  parseScreen,
  getWakePlan: ({ agentDirectory }) => ({ routes: [createWakeFileRoute(agentDirectory), 'typing'], enterDelayMs: 0 }),
  hooks: pluginProtocol,
  mergeArgs: (saved, overrides) => mergeArguments(expandShortFlags(saved), expandShortFlags(overrides), grammar),
  getSkillsDirectory: getSharedSkillsDirectory,
  loadTranscripts: async () => (await import('./transcripts.ts')).transcripts,
  loadSettingsHooks: async () => (await import('./launch.ts')).settingsHooks,
};
