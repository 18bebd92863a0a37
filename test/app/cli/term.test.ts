import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deleteAgent } from '../../../src/store/agent-writes.ts';
import { findAgent } from '../../../src/store/agents.ts';
import { closePanes } from '../../../terminals/index.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestRuntime } from '../../support/runtime.ts';
import { createTestEnvironment, packageRoot, parseJsonLines } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

test('term shows a screen, its scrollback and its colours, and --follow exits when the agent is killed', async () => {
  const environment = createTestEnvironment();
  const script = 'seq 300; printf "\\033[31mred\\033[0m\\n"; exec cat';
  await environment.run(['start', '--as', 'kit', '--headless', '--', 'bash', '-c', script], {
    env: { HCOM_LAUNCH_TIMEOUT: '60' },
  });
  await waitUntil(async () => (await environment.hcom('term', 'kit')).includes('red'));
  expect(await environment.hcom('term', 'kit')).toMatch(/^2\d\d\n.*\n300\nred\n$/s);
  expect((await environment.hcom('term', 'kit', '--lines', '201')).split('\n')[0]).toBe('101');
  expect(await environment.hcom('term', '@kit', '--ansi')).toContain('\x1b[31mred');
  expect(await environment.hcom('term')).toMatch(/^── kit ──\n/);

  const followProcess = environment.start([join(packageRoot, 'bin/hcom'), 'term', 'kit', '--follow', '--json']);
  await waitUntil(() => followProcess.output.stdout);
  await environment.hcom('term', 'inject', 'kit', 'later');
  await waitUntil(() => followProcess.output.stdout.includes('later'));
  await environment.hcom('kill', 'kit');
  const { code, stdout } = await followProcess.done;
  expect([code, parseJsonLines(stdout)[0].lines.at(-1)]).toEqual([0, 'red']);
});

test('term --follow exits when the agent record is deleted', async () => {
  const { environment, store } = createTestRuntime();
  await environment.run(['start', '--as', 'kit', '--headless', '--', 'bash', '-c', 'echo hello; exec cat']);
  const { pane } = findAgent(store, 'kit');
  environment.onClose(() => closePanes([pane]));
  const followProcess = environment.start(['hcom', 'term', 'kit', '--follow']);
  await waitUntil(() => followProcess.output.stdout);
  deleteAgent(store, 'kit');
  expect((await followProcess.done).code).toBe(0);
});

test('inject types text, escape sequences and keys, in that order', async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment, { hasPrompt: true });
  const readScreen = async () => JSON.parse(await environment.hcom('term', agent.name, '--json'));
  expect(await readScreen()).toMatchObject({ ready: true, prompt_empty: true, input_text: '', cursor: [2, 2] });
  expect(await environment.hcom('term', 'inject', agent.name, 'hello', '--enter')).toBe(
    `Injected 5 chars + enter to ${agent.name}\n`,
  );
  await environment.hcom('term', 'inject', agent.name, '--key', 'Down', '--key', 'C-u', '--', '-a;\x1b[A');
  await waitUntil(() => agent.readLog('keys').join('').endsWith('\x15'));
  expect(agent.readLog('keys').join('')).toBe('hello\r-a;\x1b[A\x1b[B\x15');
  const mistyped = await environment.run(['term', 'inject', agent.name, 'half', '--key', 'Dwon']);
  expect(mistyped).toMatchObject({ code: 1, stderr: expect.stringContaining("unknown key 'Dwon'") });
  await environment.hcom('term', 'inject', agent.name, 'whole');
  await waitUntil(() => agent.readLog('keys').join('').endsWith('whole'));
  expect(agent.readLog('keys').join('')).not.toContain('half');
  await environment.join('ann');
  expect(await environment.run(['term', 'ann'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('has no pane'),
  });
});

test('attach shows a headless agent in the calling terminal', async () => {
  const environment = createTestEnvironment();
  await environment.run(['start', '--as', 'kit', '--headless', '--', 'bash', '-c', 'echo hidden $((6 * 7)); exec cat']);
  expect((await environment.run(['attach', 'kit'])).stderr).toContain('needs a terminal');
  await environment.enterTmux();
  await environment.tmux('send-keys', 'hcom attach kit', 'Enter');
  await waitUntil(async () => (await environment.tmux('capture-pane', '-p')).includes('hidden 42'));
});
