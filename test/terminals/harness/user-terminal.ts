import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { join as shellJoin } from 'shlex';
import { waitUntil } from '../../support/wait-until.ts';

let terminalCount = 0;

/** Append to `new-session -d`, whose `-x` and `-y` flags tmux 3.2 ignores. */
export function buildResizeArgs(width, height) {
  return `; resize-window -x ${width} -y ${height} ; set -wu window-size`.split(' ');
}

/** Runs `argv` in a terminal that hcom cannot detect, then prints its exit code. Simulates a user at that terminal. */
export async function runInUserTerminal(environment, argv, env = {}) {
  const socket = join(environment.root, `user-${terminalCount++}.sock`);
  const runTmux = async (...args) =>
    (await promisify(execFile)('tmux', ['-u', '-S', socket, '-f', '/dev/null', ...args], { env: environment.env }))
      .stdout;
  const variables = Object.entries({ ...environment.env, ...env }).map((entry) => entry.join('='));
  const script = `${shellJoin(['env', '-i', ...variables, ...argv])}; echo "exit code $?"; exec cat`;
  await runTmux('new-session', '-d', 'sh', '-c', script, ...buildResizeArgs(100, 30));
  const killServer = () => runTmux('kill-server').catch(() => {});
  environment.onClose(killServer);
  const captureScreen = () => runTmux('capture-pane', '-p');
  return {
    captureScreen,
    closeWindow: killServer,
    pressKeys: (...keys) => runTmux('send-keys', ...keys),
    hasAlertFlag: async () => (await runTmux('display', '-p', '#{window_bell_flag}')) === '1\n',
    waitForScreenText: (text) =>
      waitUntil(async () => (await captureScreen()).includes(text), { describe: captureScreen }),
  };
}

/** Creates the `TerminalContext` of a caller outside any terminal. Closing `environment` kills its private server. */
export function createDetachedContext(environment, env = {}) {
  const runDirectory = join(environment.root, 'run');
  environment.onClose(() => environment.start(['tmux', '-S', join(runDirectory, 'tmux.sock'), 'kill-server']).done);
  return { env: { ...environment.env, ...env }, runDirectory };
}
