// Takes the dashboard screenshot: real Claude Code and Codex on the scripted model, in tmux with the plugin, in kitty
// under Xvfb.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ScriptedModel } from '../../../real/model/model.ts';
import {
  createPause,
  createScript,
  replyText,
  runShell,
  runShellWithApproval,
  type Step,
} from '../../../real/model/script.ts';
import { claude } from '../../../real/support/claude.ts';
import { codex } from '../../../real/support/codex.ts';
import { TestEnvironment } from '../../../support/test-environment.ts';
import { waitUntil } from '../../../support/wait-until.ts';
import { xwdToPng } from './png.ts';

const size = { width: 1500, height: 492 };
const tmuxSettings = `
set -g default-terminal tmux-256color
set -g status-style bg=colour237,fg=colour252
set -g status-left ' '
set -g status-right '#{hcom_status}'
set -g status-right-length 80
`;
const kittySettings = [
  ...['font_family=DejaVu Sans Mono', 'font_size=11.5', 'window_padding_width=6', 'update_check_interval=0'],
  ...[
    'background=#1b1d23',
    'foreground=#dcdfe4',
    'color1=#f2777a',
    'color2=#8fc97a',
    'color5=#d19ae8',
    'color6=#62c4d3',
  ],
  ...['dim_opacity=0.65', 'remember_window_size=no', 'enable_audio_bell=no'],
  ...[`initial_window_width=${size.width}`, `initial_window_height=${size.height}`],
];

const environment = new TestEnvironment();
try {
  const model = await new ScriptedModel([claude.dialect, codex.dialect]).start();
  environment.onClose(() => model.close());
  for (const cli of [claude, codex]) await cli.prepare(environment, model.url);
  await environment.enterTmux({ width: 80, height: 32 });
  writeFileSync(join(environment.home, '.tmux.conf'), tmuxSettings + (await environment.hcom('tmux')));
  await environment.tmux('source', join(environment.home, '.tmux.conf'));
  await setUpAgents();
  writeFileSync(process.argv[2], await takeScreenshot());
} finally {
  await environment.close();
}

async function setUpAgents() {
  environment.env.HCOM_LAUNCH_TIMEOUT = '120';
  const [coder, tester, reviewer] = [
    await launchAgent('claude', 'api'),
    await launchAgent('codex', 'api'),
    await launchAgent('claude', 'review'),
  ];
  const buildSendStep = (words: string) => runShell(`hcom send ${words}`);
  await assignScript(coder, [
    buildSendStep(`@${tester} --thread stats -- 'median() is in stats.py. Add tests for empty and even-length input.'`),
    buildSendStep(`@${reviewer} --thread stats --intent request -- 'Please review stats.py before I open the PR.'`),
    createPause(),
  ]);
  await assignScript(tester, [
    buildSendStep(`@${coder} --thread stats -- '6 tests added; all pass.'`),
    replyText('The tests are in.'),
  ]);
  await assignScript(reviewer, [
    buildSendStep(`@${coder} --thread stats -- 'Looks right. I will push the branch for CI.'`),
    runShellWithApproval('git push origin add-median'),
  ]);
  await environment.hcom(
    'send',
    '@api',
    '--thread',
    'stats',
    '--',
    'Add a median to stats.py, with tests and a review.',
  );
  const isBlocked = async () => (await environment.findAgent(reviewer)).status === 'blocked';
  await waitUntil(isBlocked, { timeout: 120_000, describe: () => environment.hcom('term') });
  await environment.hcom('send', `@${reviewer}`, '--', 'Check the changelog too.');
}

async function launchAgent(cli: string, tag: string) {
  return /^Names: (\w+)/m.exec(await environment.hcom('1', cli, '--tag', tag, '--terminal', 'tmux-window'))[1];
}

/**
 * Passes the script's token in the `hints` setting, which is delivered with messages but not displayed. The first step
 * replaces the hint, so the script runs once.
 */
async function assignScript(name: string, steps: Step[]) {
  const clearHint = {
    kind: 'pause' as const,
    wait: () => environment.hcom('config', '-i', name, 'hints', 'Be brief.'),
  };
  await environment.hcom('config', '-i', name, 'hints', createScript(clearHint, ...steps));
}

async function takeScreenshot() {
  const directory = environment.createDirectory('display');
  const screen = `${size.width}x${size.height}x24`;
  const { output } = environment.start([
    'Xvfb',
    '-displayfd',
    '1',
    '-nolisten',
    'tcp',
    '-screen',
    '0',
    screen,
    '-fbdir',
    directory,
  ]);
  await waitUntil(() => output.stdout.endsWith('\n'), { describe: () => output.stderr });
  const env = { DISPLAY: `:${output.stdout.trim()}`, LIBGL_ALWAYS_SOFTWARE: '1', TMUX: '' };
  // Fix the agents' windows at a size that fits beside the agent list.
  for (const window of ['1', '2', '3']) await environment.tmux('resize-window', '-t', window, '-x', '80', '-y', '32');
  const attach = ['tmux', '-u', '-S', environment.tmuxSocket, 'attach'];
  const kitty = environment.start(
    ['kitty', '--config', 'NONE', ...kittySettings.flatMap((setting) => ['-o', setting]), ...attach],
    {
      env,
    },
  );
  await waitUntil(() => environment.tmux('list-clients'), { timeout: 60_000, describe: () => kitty.output.stderr });
  await environment.tmux('rename-window', '-t', '0', 'hcom', ';', 'send-keys', '-t', '0', 'hcom', 'Enter');
  await waitUntil(async () => (await environment.tmux('capture-pane', '-p', '-t', '%0')).includes('Do you want'));
  // kitty gives no signal when rendering is complete.
  await sleep(7000);
  return xwdToPng(readFileSync(join(directory, 'Xvfb_screen0')));
}
