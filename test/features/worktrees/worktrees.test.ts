import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inferStatusFromScreen } from '../../../src/core/lifecycle/screen-status.ts';
import { findAgent, listLiveAgents } from '../../../src/store/agents.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { openRuntime, patchAgent } from '../../support/runtime.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

function createRepository() {
  const environment = createTestEnvironment();
  const git = (cwd: string, ...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
      cwd,
      env: environment.env,
      encoding: 'utf8',
    }).trim();
  const commit = (directory: string, file: string) => {
    writeFileSync(join(directory, file), file);
    git(directory, 'add', file);
    git(directory, 'commit', '-qm', file);
  };
  git(environment.project, 'init', '-qb', 'main');
  commit(environment.createDirectory('project/app'), 'first');
  return {
    environment,
    git,
    commit,
    getWorktreePath: ({ name }) => join(environment.project, '.hcom-worktrees', name),
  };
}

test('each agent gets a worktree, kill keeps it, and prune removes only what is clean and merged', async () => {
  const { environment, git, commit, getWorktreePath } = createRepository();
  git(environment.project, 'config', 'status.showUntrackedFiles', 'no');
  const launch = () => launchFakeAgent(environment, { args: ['--worktree'] });
  const [dirty, ahead, merged, busy] = [await launch(), await launch(), await launch(), await launch()];
  expect((await dirty.getRow()).directory).toBe(getWorktreePath(dirty));
  expect(git(environment.project, 'status', '--porcelain', '-unormal')).toBe('');
  writeFileSync(join(getWorktreePath(dirty), 'notes'), 'unsaved');
  commit(getWorktreePath(ahead), 'ahead');
  commit(getWorktreePath(merged), 'merged');
  await environment.hcom('kill', dirty.name, ahead.name, merged.name);
  expect(JSON.parse(await environment.hcom('worktrees', '--json'))).toHaveLength(4);

  git(environment.project, 'merge', '-q', `hcom/${merged.name}`);
  expect((await environment.hcom('worktrees', 'prune')).trim().split('\n').sort()).toEqual(
    [
      `Kept ${getWorktreePath(dirty)}: uncommitted changes`,
      `Kept ${getWorktreePath(ahead)}: unmerged commits`,
      `Kept ${getWorktreePath(busy)}: in use by ${busy.name}`,
      `Removed ${getWorktreePath(merged)}`,
    ].sort(),
  );
  expect([dirty, ahead, busy, merged].map((agent) => existsSync(getWorktreePath(agent)))).toEqual([
    true,
    true,
    true,
    false,
  ]);
  expect(git(environment.project, 'branch', '--list', `hcom/${merged.name}`)).toBe('');
});

test('a launch survives a checkout that takes minutes, and fails only once its process is killed', async () => {
  const { environment } = createRepository();
  const runtime = openRuntime(environment);
  const gate = join(environment.root, 'gate');
  const checkout = `#!/bin/sh\nuntil [ -e '${gate}' ] || ! kill -0 $PPID; do sleep 0.05; done`;
  writeFileSync(join(environment.createDirectory('project/.git/hooks'), 'post-checkout'), checkout, { mode: 0o755 });
  writeFileSync(join(environment.bin, 'claude'), '#!/bin/sh\nexec cat', { mode: 0o755 });
  const launchBackdated = async () => {
    const run = environment.start(['hcom', '1', 'claude', '--headless', '--worktree'], {
      env: { HCOM_LAUNCH_TIMEOUT: '0' },
    });
    const { name } = await waitUntil(() => listLiveAgents(runtime.store).find(({ process }) => !process));
    const backdatedAt = Date.now() - 300_000;
    return { run, agent: patchAgent(runtime.store, name, { createdAt: backdatedAt, statusAt: backdatedAt }) };
  };

  const interrupted = await launchBackdated();
  process.kill(interrupted.agent.launch.opener.pid, 'SIGKILL');
  await waitUntil(async () => !(await environment.findAgent(interrupted.agent.name)));

  const slow = await launchBackdated();
  expect(await environment.findAgent(slow.agent.name)).toMatchObject({ status: 'launching' });
  writeFileSync(gate, '');
  await slow.run.done;
  const opened = findAgent(runtime.store, slow.agent.name);
  expect([opened.stoppedAt, opened.process]).toEqual([undefined, expect.anything()]);
  expect(inferStatusFromScreen(opened, { view: 'unknown' }, true, Date.now())).toBeUndefined();
});

test('one launch creates 40 worktrees, and one prune removes them', async () => {
  const { environment, git } = createRepository();
  writeFileSync(join(environment.bin, 'claude'), '#!/bin/sh\nexec cat', { mode: 0o755 });
  const { output } = environment.start(['hcom', '40', 'claude', '--headless', '--worktree']);
  await waitUntil(() => output.stdout.includes('Names:'), { describe: () => output.stderr });
  expect(new Set((await environment.listAgents()).map(({ directory }) => directory)).size).toBe(40);
  await environment.hcom('kill', 'all');
  expect((await environment.hcom('worktrees', 'prune')).match(/^Removed /gm)).toHaveLength(40);
  expect(git(environment.project, 'branch', '--list')).toBe('* main');
});

test('a named branch is checked out or created, once per agent, in the same subdirectory', async () => {
  const { environment, git, getWorktreePath } = createRepository();
  git(environment.project, 'branch', 'old');
  const agent = await launchFakeAgent(environment, { args: ['--dir', 'app', '--worktree', 'old'] });
  expect((await agent.getRow()).directory).toBe(join(getWorktreePath(agent), 'app'));
  await environment.run(['2', 'claude', '--headless', '--worktree', 'try'], { env: { HCOM_LAUNCH_TIMEOUT: '0' } });
  const branches = JSON.parse(await environment.hcom('worktrees', '--json')).map(({ branch }) => branch);
  expect(branches.sort().join(' ')).toMatch(/^old try-\w{4} try-\w{4}$/);
});

test('no agent is launched if its worktree cannot be created', async () => {
  const { environment } = createRepository();
  await launchFakeAgent(environment);
  const getFailureStderr = async (...args: string[]) => {
    const { code, stderr } = await environment.run(['1', 'claude', '--headless', ...args]);
    return code === 1 && stderr;
  };
  expect(await getFailureStderr('--dir', environment.home, '--worktree')).toContain('not a git repository');
  expect(await getFailureStderr('--worktree', 'fix the tests')).toContain('is not a valid branch name');
  expect(await getFailureStderr('--worktree', 'main')).toMatch(/already (checked out|used)/);
  expect(await environment.listAgents()).toHaveLength(1);
});
