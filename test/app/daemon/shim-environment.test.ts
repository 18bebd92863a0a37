import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getAddressPath } from '../../support/shim-client.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

/** Starts the daemon, so that the shim does not pass the test's commands to a Node process. */
async function createEnvironmentWithReader() {
  const environment = createTestEnvironment();
  await environment.getDaemonPid();
  await environment.join('ann');
  const runScript = (script: string, env = {}) => environment.start(['bash', '-c', script], { env }).done;
  return { environment, runScript };
}

test("the caller's exported shell options and BASH_ENV do not change a command's result", async () => {
  const { environment, runScript } = await createEnvironmentWithReader();
  const bashEnv = join(environment.home, 'bash-env');
  writeFileSync(bashEnv, 'set -eu');
  const expected = { code: 0, stdout: 'ann\n', stderr: '' };
  expect(await runScript('set -aeu -o pipefail -o noglob; export SHELLOPTS; hcom list --names')).toEqual(expected);
  expect(await environment.run(['list', '--names'], { env: { BASH_ENV: bashEnv } })).toEqual(expected);
});

test('TMOUT does not end the reading of stdin, and a launched program still inherits it', async () => {
  const { environment, runScript } = await createEnvironmentWithReader();
  // The producer's pause is the input under test.
  expect(await runScript('{ echo first; sleep 1.5; echo second; } | TMOUT=1 hcom send @ann')).toMatchObject({
    code: 0,
  });
  expect(await environment.readMessages('ann')).toMatchObject([{ text: 'first\nsecond\n' }]);
  const launchArgs = ['start', '--as', 'repl', '--headless', '--', 'sh', '-c', 'echo "TMOUT=$TMOUT"; exec cat'];
  await environment.runChecked(launchArgs, { env: { TMOUT: '900' } });
  await waitUntil(async () => (await environment.hcom('term', 'repl')).includes('TMOUT=900'));
});

test.each([0, 5, 4095, 4096, 70_000])(
  'stdin with a NUL after %i bytes is refused, and is kept whole without it',
  async (length) => {
    const { environment, runScript } = await createEnvironmentWithReader();
    const prefix = 'x'.repeat(length);
    // The shim reads a file in another way than a pipe.
    const sendFromFile = (text: string) => {
      writeFileSync(join(environment.project, 'body'), text);
      return runScript('hcom send @ann <body');
    };
    expect(await sendFromFile(`${prefix}\0/cache`)).toMatchObject({ code: 1, stderr: expect.stringContaining('NUL') });
    expect(await sendFromFile(`${prefix}.\n`)).toMatchObject({ code: 0 });
    expect(await environment.readMessages('ann')).toMatchObject([{ text: `${prefix}.\n` }]);
    const refused = await environment.run(['send', '@ann'], { input: `${prefix}\0/cache` });
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('NUL') });
    await environment.runChecked(['send', '@ann'], { input: `${prefix}é/cache.\n\n` });
    expect(await environment.readMessages('ann')).toMatchObject([{ text: `${prefix}é/cache.\n\n` }]);
  },
);

test.each(['hcom send @ann </dev/zero', 'hcom send @ann --file <(yes)'])(
  'an endless stream is refused: %s',
  async (script) => {
    const { runScript } = await createEnvironmentWithReader();
    expect(await runScript(script)).toMatchObject({ code: 1, stderr: expect.stringContaining('over the limit') });
  },
);

test('distinct state directories have distinct daemons, whatever their paths', async () => {
  const environment = createTestEnvironment();
  const teams = environment.createDirectory('teams');
  const longName = `${'a'.repeat(200)}/${'b'.repeat(200)}`;
  const runIn = async (name: string, ...args: string[]) =>
    (await environment.runChecked(args, { env: { HCOM_DIR: join(teams, name) } })).stdout;
  const names = ['a/b', 'a%b', longName];
  for (const [index, name] of names.entries()) {
    await runIn(name, 'hub', 'start');
    environment.onClose(() => runIn(name, 'hub', 'stop'));
    await runIn(name, 'start', '--as', `team${index}`);
  }
  for (const [index, name] of names.entries()) {
    expect(await runIn(name, 'list', '--names')).toBe(`team${index}\n`);
    expect(JSON.parse(await runIn(name, 'status', '--json')).logs.error_count).toBe(0);
  }
  for (const [index, name] of names.entries()) {
    rmSync(join(teams, 'current'), { force: true });
    symlinkSync(name, join(teams, 'current'));
    expect(await runIn('current', 'list', '--names')).toBe(`team${index}\n`);
  }
});

test('commands work in a deleted working directory', async () => {
  const { environment, runScript } = await createEnvironmentWithReader();
  mkdirSync(join(environment.project, 'deleted'));
  const result = await runScript(
    'cd deleted && rmdir ../deleted && hcom status && hcom restore --dry-run && hcom hub stop',
  );
  expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining('The hub has stopped') });
});

test('the daemon publishes its address again after the run directory is deleted', async () => {
  const { environment } = await createEnvironmentWithReader();
  const pid = await environment.getDaemonPid();
  rmSync(join(environment.home, '.hcom/run'), { recursive: true });
  expect(await environment.getDaemonPid()).toBe(pid);
  expect(getAddressPath(environment)).toSatisfy(existsSync);
});

test("unread messages follow a script's output, unless that goes to /dev/null", async () => {
  const { environment, runScript } = await createEnvironmentWithReader();
  await environment.hcom('send', '@ann', '--', 'still unread');
  const discarding = 'hcom send @bigboss --name ann -- done >/dev/null && hcom list --name ann >/dev/null';
  expect(await runScript(discarding)).toMatchObject({ code: 0 });
  await environment.hcom('hub', 'stop');
  // In a sandbox no daemon is started, so the command runs in a Node process.
  expect(await runScript(discarding, { SANDBOX_RUNTIME: '1' })).toMatchObject({ code: 0 });
  expect(await environment.hcom('list', '--name', 'ann')).toContain('> still unread');
  expect(await environment.readMessages('ann')).toEqual([]);
});
