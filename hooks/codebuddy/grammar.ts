import type { Grammar } from '../common/arguments.ts';

export const historyFlags = ['--resume', '--continue', '--fork-session', '--session-id', '--teleport'];

export const grammar: Grammar = {
  switches: [
    '--acp',
    '--background',
    '--brief',
    '--continue',
    '--dangerously-skip-permissions',
    '--fork-session',
    '--ide',
    '--include-partial-messages',
    '--multitask',
    '--no-session-persistence',
    '--open',
    '--print',
    '--replay-user-messages',
    '--resume-create-missing',
    '--sandbox-kill',
    '--sandbox-new',
    '--sandbox-upload-dir',
    '--serve',
    '--strict-mcp-config',
    '--swarm',
    '--tmux',
    '--tmux-classic',
    '--verbose',
  ],
  variadicFlags: ['--add-dir', '--allowedTools', '--disallowedTools', '--header', '--plugin-dir'],
  aliases: {
    '--bg': '--background',
    '-c': '--continue',
    '-d': '--debug',
    '-H': '--header',
    '-p': '--print',
    '-r': '--resume',
    '-w': '--worktree',
    '-y': '--dangerously-skip-permissions',
  },
  oneTimeFlags: [...historyFlags, '--worktree', '--worktree-branch', '--tmux', '--tmux-classic'],
  getSettingKey: ({ flag }) => (flag === '--dangerously-skip-permissions' ? '--permission-mode' : undefined),
};
