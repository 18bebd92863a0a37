import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { claude } from '../../../hooks/claude/claude.ts';
import { writeTestFile } from '../../real/support/real-cli.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';

async function prepareLaunch(args: string[], overrides = {}, environment = createTestEnvironment()) {
  const agentDirectory = environment.createDirectory('agent');
  const { env, project: directory } = environment;
  const request = {
    executable: 'claude',
    shimPath: '/my home/hcom',
    approvedCommands: ['send'],
    cliDirectory: environment.root,
  };
  const prepared = await claude.prepareLaunch({ ...request, args, env, directory, agentDirectory, ...overrides });
  const adapterState = { ...prepared.adapterState, inbox: join(environment.root, 'inbox') };
  const listRoutes = () =>
    claude.getWakePlan({ adapterState, agentDirectory, conversationId: 'c', lastStopReason: undefined }).routes;
  return {
    ...prepared,
    adapterState,
    listRoutes,
    listRouteNames: () => listRoutes().map((route) => route.name ?? route),
  };
}

test("the user's arguments follow hcom's flags unchanged", async () => {
  const userArgs = ['fix it', '--settings', '{}', '--allowedTools', 'Read', '-c'];
  const { args } = await prepareLaunch(userArgs);
  expect(args).toEqual(['--allowedTools=Bash(hcom send *)', '--plugin-dir', expect.any(String), ...userArgs]);
  const { hooks } = JSON.parse(readFileSync(join(args[2], 'hooks/hooks.json'), 'utf8'));
  expect(hooks.Stop).toEqual([{ hooks: [{ type: 'command', command: '/my home/hcom', args: ['hook', 'claude'] }] }]);
  expect(hooks.UserPromptSubmit).toMatchObject([{ hooks: [{ timeout: 600 }] }]);
  expect(Object.keys(hooks).filter((name) => name.includes('Tool'))).toEqual(['PreToolUse', 'PostToolBatch']);
});

test("prompt, systemPrompt and history are merged with the user's arguments", async () => {
  const { args } = await prepareLaunch(
    ['--verbose', 'user-value', '--append-system-prompt', '- a', '-c', '--add-dir', 'x', 'y'],
    {
      approvedCommands: [],
      prompt: 'hcom-value',
      systemPrompt: 'b',
      history: { conversationId: 'id', isFork: true },
    },
  );
  expect(args.slice(2)).toEqual([
    ...['--verbose', '--add-dir', 'x', 'y', '--append-system-prompt=- a\n\nb'],
    ...['--resume', 'id', '--fork-session', '--', 'user-value\n\nhcom-value'],
  ]);
});

test.each([
  [['--dangerously-skip-permissions']],
  [['--allow-dangerously-skip-permissions']],
  [['--permission-mode=bypassPermissions']],
  [['--settings', '{"permissions":{"defaultMode":"bypassPermissions"}}']],
  [['--settings', '{"crossSessionInbound": "refuse"}']],
])('the inbox route is not offered for the arguments %j', async (args) => {
  expect((await prepareLaunch(args)).listRouteNames()).toEqual(['typing', 'file watch']);
});

test.each(['home/.claude/settings.json', 'project/.claude/settings.local.json', 'project/own.json'])(
  'the inbox route is not offered once %s sets crossSessionInbound to hold',
  async (file) => {
    const environment = createTestEnvironment();
    writeTestFile(join(environment.root, file), { crossSessionInbound: 'accept' });
    const { listRouteNames } = await prepareLaunch(['--settings', 'own.json'], {}, environment);
    expect(listRouteNames()).toEqual(['inbox socket', 'typing', 'file watch']);
    writeTestFile(join(environment.root, file), '\uFEFF{\r\n  "crossSessionInbound" : "hold",\r\n}');
    expect(listRouteNames()).toEqual(['typing', 'file watch']);
  },
);

test('inbox wakes have unique content and stay below the rate limit', async () => {
  const { adapterState, listRoutes } = await prepareLaunch([]);
  const server = createServer().listen(adapterState.inbox);
  const contents: string[] = [];
  while (listRoutes()[0] !== 'typing') {
    const received = once(server, 'connection').then(([socket]) => text(socket));
    await listRoutes()[0].wake('<hcom>');
    contents.push(JSON.parse(await received).message.content);
  }
  server.close();
  expect(new Set(contents).size).toBe(contents.length);
  expect(new Set(contents.map((content) => content.trim()))).toEqual(new Set(['<hcom>']));
  expect(contents.length).toBeLessThan(30);
});

test('an inbox wake rejects if the socket does not exist', async () => {
  await expect((await prepareLaunch([])).listRoutes()[0].wake('<hcom>')).rejects.toThrow('ENOENT');
});

test.each([
  [['--model', 'a', '--effort', 'high', 'a prompt'], ['--model=b'], ['--effort', 'high', '--model=b']],
  [['-r', 'id', '--fork-session', '--session-id', 'u', '--verbose', 'hi'], [], ['--verbose']],
  [
    ['--allowedTools', 'A', 'B'],
    ['--allowed-tools', 'C'],
    ['--allowed-tools', 'C'],
  ],
  [['--add-dir', 'a', 'b'], ['go on'], ['--add-dir', 'a', 'b', '--', 'go on']],
  [['--dangerously-skip-permissions'], ['--permission-mode', 'plan'], ['--permission-mode', 'plan']],
])('mergeArgs merges saved %j with overrides %j', (saved, overrides, merged) =>
  expect(claude.mergeArgs(saved, overrides)).toEqual(merged),
);
