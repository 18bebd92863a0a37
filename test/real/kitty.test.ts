import { expect, onTestFinished, test } from 'vitest';
import { waitUntil } from '../support/wait-until.ts';
import { KittyFixture } from '../terminals/harness/kitty.ts';
import { ScriptedModel } from './model/model.ts';
import { createScript, runShell } from './model/script.ts';
import { claude } from './support/claude.ts';

test('Claude Code in kitty is woken, keeps a draft, shows as blocked at a dialog, and is killed with its window', async () => {
  const fixture = new KittyFixture();
  onTestFinished(() => fixture.close());
  const model = await new ScriptedModel([claude.dialect]).start();
  fixture.environment.onClose(() => model.close());
  await claude.prepare(fixture.environment, model.url);
  fixture.environment.env.HCOM_LAUNCH_TIMEOUT = '120';
  await fixture.start();

  // In bypass mode Claude Code holds messages sent to its inbox, so the first wake must be typed.
  const launched = await fixture.hcom('1', 'claude', '--terminal', 'kitty', '--dangerously-skip-permissions');
  const [, name] = /^Names: (\w+)/m.exec(launched);
  const readScreenState = async (agent = name) => JSON.parse(await fixture.hcom('term', agent, '--json'));
  const waitForStatus = (status, agent = name) =>
    waitUntil(async () => (await fixture.environment.findAgent(agent)).status === status, {
      describe: () => fixture.hcom('term', agent),
    });
  expect(await fixture.getFocusedId()).toBe('1');
  expect(await readScreenState()).toMatchObject({ prompt_empty: true, input_text: '' });

  await fixture.hcom(
    'send',
    `@${name}`,
    '--',
    createScript(runShell('hcom send @bigboss -- "from window $KITTY_WINDOW_ID"')),
  );
  await waitUntil(async () =>
    (await fixture.hcom('events', '--type', 'message', '--from', name)).includes('from window 2'),
  );
  expect(model.turns[0].entries.map(({ text }) => text.trim())).toContain('<hcom>');
  await waitForStatus('listening');
  await waitUntil(async () => (await fixture.getTitle({ id: '2' })) === `${name} · idle`);

  await fixture.runKitty('send-text', '--match', 'id:2', 'half a thought');
  await waitUntil(async () => (await readScreenState()).input_text === 'half a thought');
  await fixture.hcom('send', `@${name}`, '--', 'mail beside a draft');
  await model.waitForRequest('mail beside a draft');
  await waitForStatus('listening');
  expect(await readScreenState()).toMatchObject({ prompt_empty: false, input_text: 'half a thought' });
  expect(model.findRequest('half a thought')).toBeUndefined();

  const [, defaultModeAgent] = /^Names: (\w+)/m.exec(await fixture.hcom('1', 'claude', '--terminal', 'kitty-tab'));
  await fixture.hcom('send', `@${defaultModeAgent}`, '--', createScript(runShell('touch needs-approval')));
  await waitForStatus('blocked', defaultModeAgent);
  await waitUntil(async () =>
    (await readScreenState(defaultModeAgent)).lines.join('\n').includes('Do you want to proceed'),
  );
  expect(await readScreenState(defaultModeAgent)).toMatchObject({ prompt_empty: false });

  await fixture.hcom('kill', 'all');
  await waitUntil(async () => (await fixture.listWindows()).length === 1);
});
