import type { Grammar } from '../common/arguments.ts';

/** Flags that select the conversation. */
export const historyFlags = ['--resume', '--continue', '--fork-session', '--session-id', '--from-pr', '--teleport'];

export const grammar: Grammar = {
  switches: [
    '--allow-account-switch',
    '--allow-dangerously-skip-permissions',
    '--ax-screen-reader',
    '--background',
    '--bare',
    '--brief',
    '--chrome',
    '--continue',
    '--dangerously-skip-permissions',
    '--desktop',
    '--disable-slash-commands',
    '--exclude-dynamic-system-prompt-sections',
    '--fork-session',
    '--forward-subagent-text',
    '--ide',
    '--include-hook-events',
    '--include-partial-messages',
    '--no-chrome',
    '--no-session-persistence',
    '--print',
    '--replay-user-messages',
    '--restricted',
    '--safe-mode',
    '--strict-mcp-config',
    '--tmux',
    '--verbose',
  ],
  variadicFlags: ['--add-dir', '--allowedTools', '--betas', '--disallowedTools', '--file', '--mcp-config', '--tools'],
  aliases: {
    '--allowed-tools': '--allowedTools',
    '--disallowed-tools': '--disallowedTools',
    '--bg': '--background',
    '-c': '--continue',
    '-d': '--debug',
    '-n': '--name',
    '-p': '--print',
    '-r': '--resume',
    '-w': '--worktree',
  },
  oneTimeFlags: [...historyFlags, '--file', '--worktree', '--tmux'],
  getSettingKey: ({ flag }) => (flag === '--dangerously-skip-permissions' ? '--permission-mode' : undefined),
};
