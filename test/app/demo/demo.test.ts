import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestEnvironment, packageRoot } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

const demo = [process.execPath, join(packageRoot, 'dist/demo.js')];

test('without a tty, the demo prints the messages and deletes its temporary files', async () => {
  const environment = createTestEnvironment();
  const { code, stdout } = await environment.start(demo).done;
  expect({ code, stdout }).toEqual({
    code: 0,
    stdout: expect.stringMatching(/sample agents.*divides by zero.*Approved.*→ bigboss/s),
  });
  expect([readdirSync(environment.env.TMPDIR), readdirSync(environment.home)]).toEqual([[], []]);
});

test('on a tty, the demo shows both agents and ends when its shell exits', async () => {
  const environment = createTestEnvironment();
  await environment.enterTmux({ width: 120, height: 40 });
  const captureScreen = () => environment.tmux('capture-pane', '-p');
  await environment.tmux('send-keys', `'${demo.join("' '")}'; echo "ended with $?"`, 'Enter');
  await waitUntil(async () => /SAMPLE coder.*SAMPLE reviewer.*send @bigboss/s.test(await captureScreen()), {
    describe: captureScreen,
  });
  await environment.tmux('send-keys', 'exit', 'Enter');
  await waitUntil(async () => (await captureScreen()).includes('ended with 0'), { describe: captureScreen });
});

test('without tmux, the demo prints the installation command', async () => {
  const environment = createTestEnvironment();
  expect(await environment.start(demo, { env: { PATH: environment.bin } }).done).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/install tmux/),
  });
});
