import { join } from 'node:path';
import type { AgentCli } from '../agent-cli.ts';
import { mergeArguments } from '../common/arguments.ts';
import { mayFilesMatch } from '../common/files.ts';
import { grammar } from './grammar.ts';
import { getConfigDirectory } from './names.ts';
import { parseHook, socketVariable } from './parse-hook.ts';
import { print } from './print.ts';
import { replyToHook } from './reply.ts';
import { parseScreen } from './screen.ts';
import { applySessionSettings } from './session-settings.ts';
import { stopHookPattern } from './settings.ts';
import { getWakePlan } from './wake.ts';

export const claude: AgentCli = {
  name: 'claude',
  aliases: [],
  label: 'Claude',
  executable: 'claude',
  installCommand: 'npm install -g @anthropic-ai/claude-code',
  maxCount: 100,
  markers: [
    'CLAUDECODE',
    'CLAUDE_CODE_SESSION_ID',
    'CLAUDE_CODE_ENTRYPOINT',
    'CLAUDE_CODE_EXECPATH',
    'CLAUDE_CODE_CHILD_SESSION',
    'CLAUDE_CODE_MESSAGING_TOKEN',
    'CLAUDE_CODE_CHILD_NOTES_DIR',
    'CLAUDE_CODE_SESSION_ATTENDED',
    'CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS',
    'CLAUDE_EFFORT',
    'CLAUDE_PID',
    socketVariable,
  ],
  conversationVariable: 'CLAUDE_CODE_SESSION_ID',
  sandboxMarkers: ['SANDBOX_RUNTIME'],
  configVariables: ['CLAUDE_CONFIG_DIR'],
  prepareLaunch: async (request) => (await import('./launch.ts')).prepareLaunch(request),
  parseScreen,
  getWakePlan,
  mayHaveTurnEndHooks: ({ settingsFiles = '[]' }) => mayFilesMatch(JSON.parse(settingsFiles), stopHookPattern),
  hooks: {
    variables: [socketVariable],
    startsAtLaunch: true,
    subagentsCanJoin: true,
    parse: parseHook,
    reply: replyToHook,
  },
  mergeArgs: (saved, overrides) => mergeArguments(saved, overrides, grammar),
  applySessionSettings,
  print,
  getSkillsDirectory: (env) => join(getConfigDirectory(env), 'skills'),
  loadTranscripts: async () => (await import('./transcripts.ts')).transcripts,
  loadSettingsHooks: async () => (await import('./settings-hooks.ts')).settingsHooks,
};
