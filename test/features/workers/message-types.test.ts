import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { sendAndWaitForReply, startInProcessAgent } from './in-process-agent.ts';

test('a message type implies the intent, and its fields are shown to any recipient', async () => {
  const environment = createTestEnvironment();
  await environment.join('luna');
  writeFileSync(join(environment.project, 'a.png'), 'x');
  for (const flags of ['--type Task', '--type memory', '--type handoff --intent inform']) {
    await environment.hcom('send', '@luna', ...flags.split(' '), '--', 'x');
  }
  const typed = (await environment.readMessages('luna')).map(({ type, intent }) => `${type} ${intent}`);
  expect(typed).toEqual(['task request', 'memory inform', 'handoff inform']);
  await environment.hcom('send', '@luna', '--attach', 'a.png', '--focus', 'the axis', '--', 'x');
  expect(await environment.hcom('listen', '0', '--name', 'luna')).toContain(
    'Type: multimodal-request\n> focus: the axis',
  );

  const expectedErrors = {
    '--type error': 'Expected one of: memory, task',
    '--type multimodal-request': 'needs a file attached',
    '--type task --depth brief': 'depth belongs to a multimodal-request',
    '--attach a.png --focus a\nb': 'takes one line',
  };
  for (const [flags, reason] of Object.entries(expectedErrors)) {
    expect((await environment.run(['send', '@luna', ...flags.split(' '), '--', 'x'])).stderr).toContain(reason);
  }
  expect(await environment.readMessages('luna')).toEqual([]);
});

test('image_type, depth and focus add guidance to the prompt', async () => {
  const environment = createTestEnvironment();
  const picture = join(environment.project, 'a.png');
  writeFileSync(picture, 'x');
  await startInProcessAgent(environment, 'worker', 'eyes', '--', 'cat');
  const sendImageRequest = (...flags: string[]) =>
    sendAndWaitForReply(environment, '@eyes', '--attach', 'a.png', ...flags, '--', 'What is it?');
  const chart = await sendImageRequest('--image-type', 'Chart', '--depth', 'brief', '--focus', 'March');
  expect(chart.type).toBe('multimodal-response');
  expect(chart.text).toMatch(/^What is it\?\n\n.*\n.*axes, units.*\n.*three sentences.*\nFocus on: March\nAttached: /);
  const scan = await sendImageRequest('--image-type', 'x-ray');
  expect(scan.text).toContain('Kind of image: x-ray.\nDepth: standard.');
  expect((await sendImageRequest()).text).toBe(`What is it?\n\nAttached: ${picture}`);
});
