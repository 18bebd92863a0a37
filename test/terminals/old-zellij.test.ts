import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestEnvironment } from '../support/test-environment.ts';
import { waitUntil } from '../support/wait-until.ts';
import { runInUserTerminal } from './harness/user-terminal.ts';
import { writeZellijConfig } from './harness/zellij.ts';

/** Installed by `.ci/install.d/terminals.sh`: 0.43.1, the last version that cannot target a pane by id. */
const zellij = process.env.HCOM_TEST_OLD_ZELLIJ ?? '/opt/hcom-test-zellij/bin/zellij';
const repl = join(import.meta.dirname, 'fixtures/repl.sh');

test('real Zellij before 0.44 works as a plain terminal for starting, messaging and killing an agent', async () => {
  const environment = createTestEnvironment();
  symlinkSync(zellij, join(environment.bin, 'zellij'));
  const env = { ZELLIJ_SOCKET_DIR: environment.createDirectory('zellij'), SHELL: '/bin/sh', PS1: 'ready> ' };
  const userTerminal = await runInUserTerminal(
    environment,
    ['zellij', '--config', writeZellijConfig(environment), '--session', 'old'],
    env,
  );
  environment.onClose(() => environment.start(['zellij', 'kill-session', 'old'], { env }).done);
  await userTerminal.waitForScreenText('ready>');

  await userTerminal.pressKeys(`hcom start --as luna --no-run-here -- '${repl}'`, 'Enter');
  await waitUntil(async () => (await environment.findAgent('luna'))?.status === 'listening', {
    describe: userTerminal.captureScreen,
  });
  expect((await environment.findAgent('luna')).launch_context.terminal).toBe('tmux');
  await environment.hcom('send', '@luna', '--', 'hello');
  await userTerminal.waitForScreenText('heard hello');
  expect(await environment.hcom('term', 'luna')).toContain('heard hello');

  await environment.hcom('kill', 'luna');
  await waitUntil(async () => !(await userTerminal.captureScreen()).includes('heard hello'), {
    describe: userTerminal.captureScreen,
  });
  await userTerminal.pressKeys('clear; hcom config terminal --info | grep "^default"', 'Enter');
  await userTerminal.waitForScreenText('default means zellij here');
});
