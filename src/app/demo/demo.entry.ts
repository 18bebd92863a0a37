// `npm start`: two sample agents perform a code review, with a temporary HOME and a private tmux server.

import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { execaSync } from 'execa';
import { findProgram } from '../../../terminals/index.ts';
import { getProgramPath, packageRoot } from '../../core/runtime/package.ts';

const request = 'Write stats.py, then ask @reviewer to check it.';
const welcome = `
These two agents are samples: scripts, not models. The hub, the panes and the log are real.
Try:   hcom list      hcom events --type message      hcom send @coder -- again      hcom
Leave: exit
`;

if (!findProgram('tmux', process.env)) {
  const install = process.platform === 'darwin' ? 'brew install tmux' : 'sudo apt-get install tmux';
  console.error(`Error: hcom needs tmux 3.2 or later. Install it with: ${install}`);
  process.exit(1);
}

const isInteractive = process.stdin.isTTY && process.stdout.isTTY;
const home = realpathSync(mkdtempSync(join(tmpdir(), 'hcom-demo-')));
const socket = join(home, 'tmux');
const env: NodeJS.ProcessEnv = {
  HOME: home,
  PATH: [join(packageRoot, 'bin'), process.env.PATH].join(delimiter),
  LANG: process.env.LANG ?? 'C.UTF-8',
  TERM: process.env.TERM,
  HCOM_LAUNCH_TIMEOUT: '60',
};
const runProgram = (file: string, ...args: string[]): string =>
  execaSync(file, args, { env, extendEnv: false, cwd: home, stripFinalNewline: false }).stdout;
const runTmux = (...args: string[]): string => runProgram('tmux', '-u', '-S', socket, '-f', '/dev/null', ...args);

// Ignore these signals so that they end only the running child, and the `finally` block still cleans up.
for (const signal of ['SIGINT', 'SIGHUP']) process.on(signal, () => {});
try {
  openWorkspace();
  runProgram('hcom', 'send', '@coder', '--', request);
  if (isInteractive)
    execaSync('tmux', ['-u', '-S', socket, 'attach'], {
      env: { ...env, TMUX: undefined },
      stdio: 'inherit',
      extendEnv: false,
      reject: false,
    });
  else runProgram('hcom', 'events', '--wait', '60', '--mention', 'bigboss');
  printMessages();
} finally {
  execaSync('hcom', ['kill', 'all'], { env, extendEnv: false, reject: false });
  execaSync('hcom', ['hub', 'stop'], { env, extendEnv: false, reject: false });
  execaSync('tmux', ['-S', socket, 'kill-server'], { env, extendEnv: false, reject: false });
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}

function openWorkspace(): void {
  const rcFile = join(home, '.bashrc');
  writeFileSync(rcFile, `cat <<'END'${welcome}END\nPS1='$ '\ntrap 'tmux -S "$HOME/tmux" detach-client' EXIT\n`);
  // Large enough for three panes side by side; tmux resizes the window on attach.
  const size = ['-x', '300', '-y', '80'];
  const created = runTmux(
    'new-session',
    '-dPs',
    'demo',
    ...size,
    '-F',
    '#{pid} #{pane_id}',
    'bash',
    '--rcfile',
    rcFile,
  );
  const [pid, pane = ''] = created.trim().split(' ');
  Object.assign(env, { TMUX: `${socket},${pid},0`, TMUX_PANE: pane });
  for (const role of ['reviewer', 'coder']) {
    const program = [process.execPath, getProgramPath('sample-agent'), role, isInteractive ? '900' : '0'];
    runProgram('hcom', 'start', '--as', role, '--tag', 'sample', '--terminal', 'tmux', '--', ...program);
  }
  runTmux('set', '-w', '-t', pane, 'main-pane-height', '35%', ';', 'select-layout', '-t', pane, 'main-horizontal');
  runTmux('set-hook', '-g', 'window-resized', 'select-layout main-horizontal');
}

function printMessages(): void {
  console.log('Two sample agents (scripts, not models) exchanged this through hcom:\n');
  for (const line of runProgram('hcom', 'events', '--type', 'message', '--full').trim().split('\n')) {
    const { from, mentions, text } = JSON.parse(line).data;
    console.log(`  ${from} → ${mentions}: ${text}`);
  }
}
