import type { AgentCli, WakePlan, WakeState } from '../agent-cli.ts';
import { mergeArguments } from '../common/arguments.ts';
import { getSharedSkillsDirectory } from '../common/directories.ts';
import { grammar } from './grammar.ts';
import { hooks } from './hooks.ts';
import { parseScreen } from './screen.ts';

export const gemini: AgentCli = {
  name: 'gemini',
  aliases: [],
  label: 'Gemini',
  executable: 'gemini',
  installCommand: 'npm install -g @google/gemini-cli',
  maxCount: 10,
  markers: ['GEMINI_CLI', 'GEMINI_CLI_IN_SHELL', 'GEMINI_CLI_NESTED_SESSION'],
  configVariables: ['GEMINI_CLI_HOME'],
  prepareLaunch: async (request) => (await import('./launch.ts')).prepareLaunch(request),
  parseScreen,
  getWakePlan,
  hooks,
  mergeArgs: (saved, overrides) => mergeArguments(saved, overrides, grammar),
  getSkillsDirectory: (env) => getSharedSkillsDirectory({ HOME: env.GEMINI_CLI_HOME || env.HOME }),
  loadTranscripts: async () => (await import('./transcripts.ts')).transcripts,
  loadSettingsHooks: async () => (await import('./extension.ts')).settingsHooks,
};

/** A resumed Gemini shows a prompt before it loads the conversation, and discards any input typed there. */
function getWakePlan({ adapterState }: WakeState): WakePlan {
  const enterDelayMs = 100;
  if (Date.now() < Number(adapterState.loadingUntil)) return { routes: [], enterDelayMs };
  return { routes: ['typing'], limitation: 'Gemini is woken only by typing', enterDelayMs };
}
