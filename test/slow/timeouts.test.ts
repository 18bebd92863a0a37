import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type TestContext, test } from 'vitest';
import { runToolInChild } from '../../src/app/api/mcp/tool.ts';
import { decodeToken, encodeToken } from '../../src/features/relay/invitation.ts';
import { RelayNetwork } from '../features/relay/relay-network.ts';
import { openRuntime } from '../support/runtime.ts';
import { TestEnvironment } from '../support/test-environment.ts';
import { waitUntil } from '../support/wait-until.ts';

const writeExecutable = (path: string, script: string) =>
  writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });

function createEnvironment({ onTestFinished }: TestContext) {
  const environment = new TestEnvironment();
  onTestFinished(() => environment.close());
  writeExecutable(join(environment.bin, 'claude'), 'exec cat');
  return environment;
}

async function startRelayFixture({ onTestFinished }: TestContext) {
  const fixture = new RelayNetwork();
  onTestFinished(() => fixture.close());
  await fixture.startBroker();
  return fixture;
}

test.concurrent('a pane that starts after the timeout fails its launch, runs nothing and closes', async (context) => {
  const environment = createEnvironment(context);
  await environment.enterTmux();
  writeExecutable(
    join(environment.bin, 'bash'),
    'case $2 in */launcher.sh) read -r enter ;; esac\nexec /bin/bash "$@"',
  );
  const { code, stdout, stderr } = await environment.run(['1', 'claude', '--terminal', 'tmux']);
  context.expect([code, stdout + stderr]).toEqual([1, context.expect.stringContaining('did not start within 15 s')]);
  await environment.tmux('send-keys', '-t', '%1', 'Enter');
  await waitUntil(async () => (await environment.tmux('list-panes', '-aF', '#{pane_id}')) === '%0\n');
});

test.concurrent('a plain terminal that opens no window fails the launch', async (context) => {
  const environment = createEnvironment(context);
  writeExecutable(join(environment.bin, 'windowless'), 'exit 0');
  const { code, stdout, stderr } = await environment.run(['1', 'claude', '--terminal', 'windowless {script}']);
  context
    .expect([code, stdout + stderr])
    .toEqual([1, context.expect.stringContaining('did not open a window: timed out')]);
  context.expect(await environment.listAgents()).toEqual([]);
});

test.concurrent('a checkout that hangs fails the launch with a timeout error', async (context) => {
  const environment = createEnvironment(context);
  const git = (...args: string[]) => execFileSync('git', args, { cwd: environment.project, env: environment.env });
  git('init', '-q');
  git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'First', '--allow-empty');
  writeExecutable(
    join(environment.createDirectory('project/.git/hooks'), 'post-checkout'),
    'while kill -0 $PPID; do sleep 1; done',
  );
  const { code, stdout, stderr } = await environment.run(['1', 'claude', '--headless', '--worktree']);
  context.expect([code, stdout + stderr]).toEqual([1, context.expect.stringContaining('timed out after 10 minutes')]);
  context.expect(await environment.listAgents()).toEqual([]);
});

test.concurrent("an MCP tool's command that runs outside the daemon times out after 120 s", async (context) => {
  const environment = createEnvironment(context);
  await environment.join('luna');
  const runtime = openRuntime(environment);
  const origin = { cwd: environment.project, env: environment.env };
  const result = await runToolInChild({ runtime, agent: { name: 'luna' }, origin } as never, ['listen', '900']);
  context
    .expect(result)
    .toEqual({ isError: true, text: context.expect.stringContaining('timed out after 120 seconds') });
});

test.concurrent('a remote command times out after 600 s', async (context) => {
  const [laptop] = await (await startRelayFixture(context)).connect(['LAPT', 'BOXE']);
  const { code, stderr } = await laptop.run(['events', '--device', 'BOXE', '--from', 'nobody', '--wait', '900']);
  context.expect([code, stderr]).toEqual([1, context.expect.stringContaining('timed out after 600 seconds')]);
});

test.concurrent('a message whose transfer outlasts the ping timeout arrives once', async (context) => {
  const fixture = await startRelayFixture(context);
  const [laptop] = await fixture.connect(['LAPT']);
  const [link, server] = [await fixture.startProxy(), fixture.createDevice('BOXE')];
  await server.hcom(
    'relay',
    'connect',
    encodeToken({ ...decodeToken(fixture.token), broker: link.url }),
    '--as',
    'BOXE',
  );
  await server.join('luna');
  await laptop.waitForAgent('luna:BOXE');
  link.state.bytesPerSecond = 10_000;
  const text = randomBytes(750_000).toString('base64');
  await laptop.runChecked(['send', '@luna:BOXE', '--stdin'], { input: text });
  await laptop.send('@luna:BOXE', '--', 'behind it');
  await laptop.hcom('relay', 'push', '--timeout', '300');
  context
    .expect((await server.readMessages('luna')).map((message) => message.text.length))
    .toEqual([text.length, 'behind it'.length]);
});
