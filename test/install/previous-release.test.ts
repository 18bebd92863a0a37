// Processes that the previous release started must keep working after the package is replaced by the current one.
// This file builds its own packages, so it also runs alone: npx vitest run --project install previous-release
import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { launchFakeAgent } from '../support/fake-agent-cli.ts';
import {
  createTestEnvironment,
  packageRoot,
  parseJsonLines,
  type TestEnvironment,
} from '../support/test-environment.ts';
import { waitUntil } from '../support/wait-until.ts';

const previousReleaseCommit = '43ca39f';
const buildRoot = mkdtempSync('/var/tmp/hcom-packages-');
/** The unpacked tarballs. */
const packages = { previous: '', current: '' };

async function runProgram(cwd: string, program: string, ...args: string[]) {
  const env = { PATH: process.env.PATH, HOME: buildRoot, npm_config_update_notifier: 'false' };
  return (await promisify(execFile)(program, args, { cwd, env })).stdout;
}

/** Runs `npm pack`, which builds, in `sourceDirectory`, and returns the directory of the unpacked tarball. */
async function buildPackage(sourceDirectory: string) {
  symlinkSync(join(packageRoot, 'node_modules'), join(sourceDirectory, 'node_modules'));
  await runProgram(sourceDirectory, 'sh', '-ec', 'npm pack --silent; tar xzf hcom-*.tgz');
  const directory = join(sourceDirectory, 'package');
  mkdirSync(join(directory, 'node_modules'));
  symlinkSync(join(packageRoot, 'node_modules/better-sqlite3'), join(directory, 'node_modules/better-sqlite3'));
  return directory;
}

beforeAll(async () => {
  const [previousSource, currentSource] = [join(buildRoot, 'previous'), join(buildRoot, 'current')];
  mkdirSync(previousSource);
  await runProgram(packageRoot, 'git', 'archive', '--output', join(buildRoot, 'previous.tar'), previousReleaseCommit);
  await runProgram(previousSource, 'tar', 'xf', '../previous.tar');
  const files = (await runProgram(packageRoot, 'git', 'ls-files', '-zco', '--exclude-standard')).split('\0');
  for (const file of files.filter((file) => file && existsSync(join(packageRoot, file)))) {
    cpSync(join(packageRoot, file), join(currentSource, file));
  }
  [packages.previous, packages.current] = await Promise.all([previousSource, currentSource].map(buildPackage));
}, 240_000);

afterAll(() => rmSync(buildRoot, { recursive: true, force: true }));

/** Returns an environment whose `hcom` is the previous release, and a function that upgrades it. */
async function installPreviousRelease() {
  const environment = createTestEnvironment();
  const installedDirectory = join(environment.root, 'hcom');
  cpSync(packages.previous, installedDirectory, { recursive: true });
  symlinkSync(join(installedDirectory, 'bin/hcom'), join(environment.bin, 'hcom'));
  environment.run = (args, options) => environment.start(['hcom', ...args], options).done;
  await environment.enterTmux();
  const previousDaemonPid = await environment.getDaemonPid();
  const upgrade = async () => {
    // Like npm, this moves the old directory aside and deletes it afterwards.
    cpSync(packages.current, `${installedDirectory}.new`, { recursive: true });
    renameSync(installedDirectory, `${installedDirectory}.old`);
    renameSync(`${installedDirectory}.new`, installedDirectory);
    rmSync(`${installedDirectory}.old`, { recursive: true });
    await waitUntil(async () => (await environment.getDaemonPid()) !== previousDaemonPid);
  };
  return { environment, upgrade };
}

async function sendMessage(environment: TestEnvironment, recipient: string, text: string): Promise<number> {
  return JSON.parse(await environment.hcom('send', '--json', `@${recipient}`, '--', text)).id;
}

function waitForDelivery(environment: TestEnvironment, messageId: number) {
  const readReceipts = () => environment.hcom('receipts', String(messageId), '--json');
  return waitUntil(async () => JSON.parse(await readReceipts())[0].state === 'delivered', { describe: readReceipts });
}

function waitForListening(environment: TestEnvironment, name: string) {
  return waitUntil(async () => (await environment.findAgent(name))?.status === 'listening');
}

test('an idle hook agent in a tmux pane is woken, receives each message once, and can be killed', async () => {
  const { environment, upgrade } = await installPreviousRelease();
  const agent = await launchFakeAgent(environment, { hasPrompt: true });
  await waitForDelivery(environment, await sendMessage(environment, agent.name, 'text 1'));
  await waitForListening(environment, agent.name);
  await agent.showView('dialog');
  const heldId = await sendMessage(environment, agent.name, 'text 2');
  await agent.waitForAgentState((row) => row.held?.reason === 'dialog');

  await upgrade();
  await agent.showView('idle');
  await waitForDelivery(environment, heldId);
  await waitForListening(environment, agent.name);
  await sendMessage(environment, agent.name, 'text 3');
  await agent.waitForMessage('text 3');
  expect(
    agent
      .readLog('context')
      .join('\n')
      .match(/text \d/g),
  ).toEqual(['text 1', 'text 2', 'text 3']);

  const paneId = (await agent.getRow()).launch_context.pane_id;
  await environment.hcom('kill', agent.name);
  expect(await environment.tmux('list-panes', '-aF', '#{pane_id}')).not.toContain(`${paneId}\n`);
});

test('a plain program receives messages as bare input', async () => {
  const { environment, upgrade } = await installPreviousRelease();
  await environment.hcom('start', '--as', 'shell', '--terminal', 'tmux', '--', 'bash', '--norc');
  const outputPath = join(environment.project, 'output');
  const appendLine = async (line: string) => {
    await sendMessage(environment, 'shell', `echo ${line} >>output`);
    await waitUntil(() => existsSync(outputPath) && readFileSync(outputPath, 'utf8').includes(line));
  };
  await appendLine('before');
  await upgrade();
  await appendLine('after');
  expect(readFileSync(outputPath, 'utf8')).toBe('before\nafter\n');
});

test.for([
  { location: 'the daemon', command: 'hcom' },
  { location: 'its own process', command: 'node ../hcom/dist/main.cjs' },
])('a listen that is blocked in $location receives a message once', async ({ command }) => {
  const { environment, upgrade } = await installPreviousRelease();
  await environment.join('reader');
  const listener = environment.start([...command.split(' '), 'listen', '200', '--json', '--name', 'reader']);
  await waitForListening(environment, 'reader');
  await upgrade();
  const id = await sendMessage(environment, 'reader', 'after');
  const { code, stdout, stderr } = await listener.done;
  expect(code, stderr).toBe(0);
  expect(parseJsonLines(stdout)).toMatchObject([{ id, text: 'after' }]);
  expect(await environment.readMessages('reader')).toEqual([]);
});

test('a worker answers a request that was running during the upgrade, and a later one', async () => {
  const { environment, upgrade } = await installPreviousRelease();
  const script = 'touch started; until [ -e proceed ]; do sleep 0.05; done; tr a-z A-Z';
  const worker = environment.start(['hcom', 'worker', 'upper', '--', 'sh', '-c', script]);
  await waitForListening(environment, 'upper');
  const sendRequest = async (text: string) =>
    JSON.parse(await environment.hcom('send', '--wait', '120', '--json', '@upper', '--', text)).text;
  const firstReply = sendRequest('before');
  await waitUntil(() => existsSync(join(environment.project, 'started')));

  await upgrade();
  await runProgram(environment.project, 'touch', 'proceed');
  expect([await firstReply, await sendRequest('after')]).toEqual(['BEFORE', 'AFTER']);
  expect(await environment.listEvents('--from', 'upper')).toHaveLength(2);
  await environment.hcom('kill', 'upper');
  expect((await worker.done).stderr).toBe('');
});

test('an MCP server receives and sends messages', async () => {
  const { environment, upgrade } = await installPreviousRelease();
  await environment.join('reader');
  const client = new Client({ name: 'test', version: '1' });
  const server = { command: 'hcom', args: ['mcp', '--as', 'client'], env: environment.env, cwd: environment.project };
  await client.connect(new StdioClientTransport(server));
  environment.onClose(() => client.close());
  const callTool = async (name: string, input = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input }, undefined, { timeout: 120_000 });
    expect(isError, content[0].text).toBeFalsy();
    return content[0].text;
  };
  const blockedInbox = callTool('inbox', { wait_seconds: 100 });
  await waitForListening(environment, 'client');

  await upgrade();
  await waitForDelivery(environment, await sendMessage(environment, 'client', 'text 1'));
  await sendMessage(environment, 'client', 'text 2');
  expect(`${await blockedInbox}${await callTool('inbox')}`.match(/text \d/g)).toEqual(['text 1', 'text 2']);
  await callTool('send', { to: ['reader'], text: 'reply' });
  expect(await environment.readMessages('reader')).toMatchObject([{ from: 'client', text: 'reply' }]);
  expect(await callTool('list')).toContain('reader');
});

test('the package has the license of each bundled library', () => {
  const notices = readFileSync(join(packages.current, 'dist/THIRD_PARTY_NOTICES.txt'), 'utf8');
  for (const name of ['commander', 'ink', 'mqtt', '@modelcontextprotocol/sdk', 'smol-toml', 'zod']) {
    const directory = join(packageRoot, 'node_modules', name);
    const { version, license } = JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'));
    const licensePath = ['LICENSE', 'LICENSE.md', 'license'].map((file) => join(directory, file)).find(existsSync);
    expect(notices).toContain(`${name} ${version}\nLicense: ${license}\n\n${readFileSync(licensePath, 'utf8').trim()}`);
  }
  expect(notices).toMatch(/^yoga-layout \S+\nLicense: MIT\n\nMIT License\n/m);
});
