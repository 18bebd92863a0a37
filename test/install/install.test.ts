import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { createScript, replyText, runShell, writeFile } from '../real/model/script.ts';
import { claude } from '../real/support/claude.ts';
import { codex } from '../real/support/codex.ts';
import { launchRealAgent } from '../real/support/launched-agent.ts';
import { createRealEnvironment, type RealCli } from '../real/support/real-cli.ts';
import { packageRoot, type TestEnvironment } from '../support/test-environment.ts';
import { waitUntil } from '../support/wait-until.ts';
import { getTarballPath, listInstallations, nextVersion } from './installations.ts';
import { readManualCommands } from './manual.ts';

const root = process.env.HCOM_TEST_INSTALLATIONS;
if (!root) throw new Error('Run these tests with: npm run test:install');
const installations = listInstallations(root);
const upgraded = installations.find(({ source }) => source === 'From a tarball');

test.for(installations)(
  '$title: Claude asks Codex to review a file, and uninstalling leaves no file or process',
  async (installation) => {
    const prepare: RealCli['prepare'] = (environment, url) =>
      claude.prepare(useInstallation(environment, installation), url);
    const { environment, model } = await createRealEnvironment({ ...claude, prepare }, codex);
    const installed = join(installation.prefix, 'lib/node_modules/hcom');
    expect(await runManualSection(environment, 'Check it')).toContain(`hcom ${manifest.version}\n`);
    expect(readFileSync(join(environment.state, 'bin/hcom'), 'utf8')).toContain(installed);
    expect(await environment.hcom('run', 'review', '--source')).toContain('export async function runReviewWorkflow');
    expect(await environment.hcom('run', 'docs', '--scripts')).toContain('# Workflows');
    expect(listFiles(installed)).toEqual(expect.arrayContaining(listRuntimeAssets()));

    const coder = await launchRealAgent(environment, 'claude', '--tag', 'coder', '--permission-mode', 'acceptEdits');
    const reviewer = await launchRealAgent(environment, 'codex', '--tag', 'reviewer');
    if (installation === upgraded) await upgradeWhileSending(environment);
    const review = createScript(
      runShell('cat stats.py'),
      runShell('hcom send @coder -- looks right'),
      replyText('review sent'),
    );
    const write = writeFile(join(environment.project, 'stats.py'), 'print(6 * 7)\n');
    await environment.hcom(
      'send',
      '-b',
      '@coder',
      '--',
      createScript(write, runShell(`hcom send @reviewer -- check it ${review}`)),
    );
    expect((await model.waitForRequest(review, 'print(6 * 7)')).dialect).toBe(codex.dialect);
    expect((await model.waitForRequest('looks right', reviewer.name)).dialect).toBe(claude.dialect);
    await waitUntil(async () => (await environment.hcom('term', reviewer.name)).includes('review sent'));
    await environment.hcom('kill', 'tag:coder');
    expect(await environment.tmux('list-panes', '-aF', '#{pane_id}')).not.toContain(`${coder.id}\n`);

    await environment.hcom('start', '--headless', '--', 'bash', '--norc');
    await runManualSection(environment, 'Remove every trace');
    const listCommandLines = () => execFileSync('ps', ['-Aww', '-o', 'args'], { encoding: 'utf8' }).split('\n');
    const listLeftoverProcesses = () =>
      listCommandLines().filter((line) => line.includes(installed) || line.includes(environment.state));
    await waitUntil(() => listLeftoverProcesses().length === 0, { describe: listLeftoverProcesses });
    expect(listFiles(installation.prefix).filter((file) => file.includes('hcom'))).toEqual([]);
    expect(listFiles(environment.home).filter((file) => /(^|\/)\.?hcom/.test(file))).toEqual([]);
  },
);

/** Gives `environment` a home path that contains a space, and makes it run the `hcom` of `installation`. */
function useInstallation(environment: TestEnvironment, installation) {
  environment.home = environment.createDirectory('my home');
  environment.state = join(environment.home, '.hcom');
  const PATH = `${environment.bin}:${installation.env.PATH}`;
  Object.assign(environment.env, installation.env, { PATH, HOME: environment.home, HCOM_DIR: environment.state });
  Object.assign(environment.env, { HCOM_LAUNCH_TIMEOUT: '120', npm_config_offline: 'true' });
  environment.run = (args, options) => environment.start(['hcom', ...args], options).done;
  return environment;
}

async function runManualSection(environment: TestEnvironment, heading: string, env = {}) {
  const { code, stdout, stderr } = await environment.start(readManualCommands(heading), { env }).done;
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

async function upgradeWhileSending(environment: TestEnvironment) {
  await environment.join('reader');
  const oldDaemonPid = await environment.getDaemonPid();
  const runAgentShim = (...args: string[]) => environment.start([join(environment.state, 'bin/hcom'), ...args]).done;
  const sent: string[] = [];
  let isDone = false;
  const upgrade = runManualSection(environment, 'From a tarball', {
    TARBALL: getTarballPath(root, nextVersion),
  }).finally(() => {
    isDone = true;
  });
  let attempts = 0;
  const sendOne = async () => {
    const text = `mail ${attempts++}`;
    if ((await runAgentShim('send', '@reader', '--', text)).code === 0) sent.push(text);
    return isDone && (await environment.getDaemonPid().catch(() => oldDaemonPid)) !== oldDaemonPid;
  };
  await Promise.all([upgrade, waitUntil(sendOne, { timeout: 150_000 })]);

  expect((await runAgentShim('--version')).stdout).toBe(`hcom ${nextVersion}\n`);
  const received: string[] = [];
  for (
    let batch = await environment.readMessages('reader');
    batch.length > 0;
    batch = await environment.readMessages('reader')
  ) {
    received.push(...batch.map(({ text }) => text));
  }
  expect(sent.length).toBeGreaterThan(1);
  expect(received).toEqual(sent);
  await environment.hcom('stop', 'reader');
}

function listFiles(directory: string) {
  return readdirSync(directory, { recursive: true, encoding: 'utf8' });
}

/** Lists the files in the shipped directories that esbuild does not bundle. */
function listRuntimeAssets() {
  const files = ['bin', 'skills', 'terminals', 'hooks', 'src', 'tmux-plugin'].flatMap((directory) =>
    readdirSync(join(packageRoot, directory), { recursive: true, withFileTypes: true }),
  );
  const assets = files.filter((file) => file.isFile() && !/\.c?tsx?$/.test(file.name));
  return ['hcom.tmux', ...assets.map((file) => relative(packageRoot, join(file.parentPath, file.name)))];
}
