import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../support/test-environment.ts';
import { waitUntil } from '../support/wait-until.ts';
import { createScript, replyText, runShell } from './model/script.ts';
import { codebuddy } from './support/codebuddy.ts';
import { copilot } from './support/copilot.ts';
import { kilo } from './support/kilo.ts';
import { opencode } from './support/opencode.ts';
import { TestPane } from './support/pane.ts';
import { pi } from './support/pi.ts';
import { createRealEnvironment } from './support/real-cli.ts';

test.each([
  { cli: opencode, args: ['--auto', '--prompt'] },
  { cli: kilo, args: ['--auto', '--prompt'] },
  { cli: copilot, args: ['--allow-all', '-i'] },
  { cli: pi, args: [] },
  { cli: codebuddy, args: ['-y'], hidesPane: true },
])('$cli.name, started without hcom, joins and then receives messages', async ({ cli, args, hidesPane }) => {
  const { environment, model } = await createRealEnvironment(cli);
  await environment.hcom('hooks', 'add', cli.name);
  const prompt = createScript(runShell(`${join(packageRoot, 'bin/hcom')} start --as luna`), replyText('I have joined'));
  const id = await environment.tmux(
    'new-window',
    '-PF',
    '#{pane_id}',
    '-c',
    environment.project,
    'env',
    cli.name,
    ...args,
    prompt,
  );
  const pane = new TestPane(environment, id.trim());
  const describe = async () => `${JSON.stringify(await environment.listAgents())}\n${await pane.captureScreen()}`;
  await waitUntil(async () => (await environment.findAgent('luna'))?.status === 'listening', {
    describe,
    timeout: 90_000,
  });
  expect(await environment.findAgent('luna')).toMatchObject({ tool: cli.name, hooks_bound: true });

  await environment.hcom('send', '@luna', '--', 'welcome aboard');
  if (hidesPane) {
    await waitUntil(async () => (await environment.findAgent('luna')).held?.reason === 'no-route', { describe });
    await pane.type('any prompt');
    await waitUntil(async () => model.findRequest('any prompt') ?? (await pane.press('Enter')), { describe });
  }
  await waitUntil(() => model.findRequest('welcome aboard'), { describe });
});
