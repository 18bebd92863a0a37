import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestEnvironment } from '../support/test-environment.ts';
import { waitUntil } from '../support/wait-until.ts';
import { startTerminalFixture, terminalFixtureClasses } from './harness/index.ts';
import { TmuxFixture } from './harness/tmux.ts';
import { runInUserTerminal } from './harness/user-terminal.ts';

const repl = join(import.meta.dirname, 'fixtures/repl.sh');

test.each(terminalFixtureClasses.map((Fixture) => [Fixture.terminal, Fixture]))(
  'hcom starts, wakes, captures, focuses and kills an agent in %s',
  async (_, Fixture) => {
    const fixture = await startTerminalFixture(new Fixture());
    const caller = await fixture.getFocusedId();
    await fixture.hcom('start', '--as', 'luna', '--no-run-here', '--', repl);

    await fixture.hcom('send', '@luna', '--', 'héllo 日本語');
    await waitUntil(async () => (await fixture.hcom('term', 'luna')).includes('heard héllo 日本語'));
    expect(await fixture.getFocusedId()).toBe(caller);

    await fixture.hcom('attach', 'luna');
    const id = await fixture.getFocusedId();
    expect(id).not.toBe(caller);
    await waitUntil(async () => (await fixture.getTitle({ id })).includes('luna'));

    await fixture.hcom('kill', 'luna');
    await waitUntil(
      async () =>
        !(await fixture.getTabId(id).then(
          (tab) => String(tab).trim(),
          () => '',
        )),
    );
    expect(await fixture.environment.listAgents()).toEqual([]);
  },
);

test("a failed start reports the program's last output without tmux's dead-pane banner", async () => {
  const fixture = await startTerminalFixture(new TmuxFixture());
  const { code, stdout, stderr } = await fixture.environment.run(['start', '--no-run-here', '--', repl, '--oops'], {
    env: fixture.terminalContext.env,
  });
  expect(code).toBe(1);
  expect(stdout + stderr).toContain('unknown option --oops');
  expect(stdout + stderr).not.toContain('Pane is dead');
});

test('an agent started with --run-here in a plain terminal receives messages, and releases the terminal on exit', async () => {
  const environment = createTestEnvironment();
  const userTerminal = await runInUserTerminal(environment, [
    'hcom',
    'start',
    '--as',
    'luna',
    '--run-here',
    '--',
    repl,
  ]);
  await waitUntil(async () => (await environment.findAgent('luna'))?.status === 'listening', {
    describe: userTerminal.captureScreen,
  });
  await environment.hcom('send', '@luna', '--', 'hello');
  await userTerminal.waitForScreenText('heard hello');
  await userTerminal.pressKeys('C-d');
  await userTerminal.waitForScreenText('exit code 0');
});
