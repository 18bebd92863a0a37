import type { AgentCli } from '../agent-cli.ts';
import { hasFlag } from '../common/arguments.ts';
import { getSharedSkillsDirectory } from '../common/directories.ts';
import { mayFilesMatch } from '../common/files.ts';
import { mergeArgs, parseCommandLine } from './grammar.ts';
import { parseHook, unsandboxedVariable } from './parse-hook.ts';
import { print } from './print.ts';
import { replyToHook } from './reply.ts';
import { parseScreen } from './screen.ts';
import { getWakePlan } from './wake.ts';

/** Uses a config override, so that the user's `--sandbox` flag takes precedence. */
const buildSandboxArgs = (mode: string): string[] => ['-c', `sandbox_mode="${mode}"`];

export const codex: AgentCli = {
  name: 'codex',
  aliases: [],
  label: 'Codex',
  executable: 'codex',
  installCommand: 'npm install -g @openai/codex',
  maxCount: 10,
  markers: [
    'CODEX_THREAD_ID',
    'CODEX_SESSION_ID',
    'CODEX_TOOL_CALL_ID',
    'CODEX_CI',
    'CODEX_PERMISSION_PROFILE',
    'CODEX_SANDBOX',
    'CODEX_SANDBOX_NETWORK_DISABLED',
  ],
  conversationVariable: 'CODEX_THREAD_ID',
  sandboxMarkers: ['CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED'],
  sharesServer: true,
  launchSettings: [
    {
      name: 'sandbox_mode',
      description: "Codex's sandbox; unset or none leaves it to Codex's own settings",
      args: {
        none: [],
        untrusted: buildSandboxArgs('read-only'),
        workspace: buildSandboxArgs('workspace-write'),
        'danger-full-access': buildSandboxArgs('danger-full-access'),
      },
    },
  ],
  configVariables: ['CODEX_HOME', 'CODEX_SQLITE_HOME'],
  prepareLaunch: async (request) => (await import('./launch.ts')).prepareLaunch(request),
  parseScreen,
  getWakePlan,
  mayHaveTurnEndHooks: ({ hookFiles = '[]' }) => mayFilesMatch(JSON.parse(hookFiles), /"Stop"\s*:|\bhooks\.Stop\b/),
  hooks: {
    variables: ['HOOK_FRONT', unsandboxedVariable],
    startsAtLaunch: false,
    parse: parseHook,
    reply: replyToHook,
  },
  mergeArgs,
  applySessionSettings: (saved, { model }) =>
    model && hasFlag(parseCommandLine(saved).flags, '--model') ? mergeArgs(saved, [`--model=${model}`]) : saved,
  print,
  getSkillsDirectory: getSharedSkillsDirectory,
  loadTranscripts: async () => (await import('./transcripts.ts')).transcripts,
  loadSettingsHooks: async () => (await import('./settings-hooks.ts')).settingsHooks,
};
