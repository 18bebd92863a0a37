import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import type { Paths } from '../../../core/runtime/paths.ts';
import type { RuntimeContext } from '../../../core/runtime/runtime-context.ts';
import { buildDaemonEnvironment } from '../../../core/runtime/start-daemon.ts';
import { getErrorMessage } from '../../../lib/errors.ts';
import { ensurePrivateDirectory } from '../../../lib/fs/files.ts';
import type { Agent } from '../../../store/agent-record.ts';
import { createFailedHookResult, type UserHookResult } from '../hook-result.ts';
import { reportHookResult } from '../reports.ts';

type GitRunner = (...args: string[]) => Promise<string>;

export const checkpointHookName = 'checkpoint';

const gitTimeoutMs = 60_000;
/** Disables repository hooks and fsmonitor: the agent can write to the repository, and git runs outside its sandbox. */
const gitSettings = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'user.name=hcom', 'user.email=hcom@localhost'];

export async function createCheckpointIfDue(
  { paths, config, store }: RuntimeContext,
  agent: Agent,
  turn: number,
): Promise<void> {
  const turnInterval = config.getNumber('checkpoint_turns');
  if (turnInterval === 0 || turn % turnInterval !== 0) return;
  const hookResult = await createCheckpoint(paths, agent, turn);
  if (hookResult.text) reportHookResult(store, agent.name, checkpointHookName, hookResult);
}

/** Commits the working tree to a per-agent ref, using a copy of the index. `text` is empty if nothing has changed. */
export async function createCheckpoint(
  paths: Paths,
  { name, directory }: Pick<Agent, 'name' | 'directory'>,
  turn: number,
): Promise<UserHookResult> {
  const root = await createGitRunner(paths, directory)('rev-parse', '--show-toplevel').catch(() => '');
  if (!root) return { result: 'ok', text: '' };
  const index = join(ensurePrivateDirectory(paths.run), `index-${randomUUID()}`);
  try {
    const repositoryIndex = resolve(root, await createGitRunner(paths, root)('rev-parse', '--git-path', 'index'));
    // The index's stat data avoids rehashing every file. git validates it against the index's mtime, so preserve that.
    if (existsSync(repositoryIndex)) await cp(repositoryIndex, index, { preserveTimestamps: true });
    const ref = `refs/hcom/checkpoints/${name}`;
    const subject = `${name}, turn ${turn}`;
    const commit = await commitAll(createGitRunner(paths, root, index), ref, relative(root, paths.state), subject);
    return { result: 'ok', text: commit ? `turn ${turn} is ${commit.slice(0, 12)} on ${ref}` : '' };
  } catch (error) {
    return createFailedHookResult(getErrorMessage(error));
  } finally {
    await rm(index, { force: true });
  }
}

async function commitAll(
  git: GitRunner,
  ref: string,
  stateDirectory: string,
  subject: string,
): Promise<string | undefined> {
  const resolveRevision = (revision: string): Promise<string> =>
    git('rev-parse', '--verify', '--quiet', revision).catch(() => '');
  await git('add', '--all');
  const isStateInside = stateDirectory !== '' && !/^\.\.(\/|$)/.test(stateDirectory);
  if (isStateInside) await git('rm', '-rfq', '--cached', '--ignore-unmatch', '--', `:(literal)${stateDirectory}`);
  const tree = await git('write-tree');
  const parent = (await resolveRevision(ref)) || (await resolveRevision('HEAD'));
  if (parent && tree === (await resolveRevision(`${parent}^{tree}`))) return undefined;
  const commit = await git('commit-tree', tree, ...(parent ? ['-p', parent] : []), '-m', `Checkpoint: ${subject}`);
  await git('update-ref', ref, commit);
  return commit;
}

function createGitRunner(paths: Paths, cwd: string, index?: string): GitRunner {
  const env = { ...buildDaemonEnvironment(paths, process.env), GIT_INDEX_FILE: index };
  const settings = gitSettings.flatMap((setting) => ['-c', setting]);
  return async (...args) => {
    const { execa } = await import('../../../lib/process/execa.ts');
    const result = await execa('git', [...settings, ...args], { cwd, env, timeout: gitTimeoutMs, stdin: 'ignore' });
    if (result.failed) throw new Error(`git ${args[0]} failed: ${result.stderr.trim() || result.shortMessage}`);
    return result.stdout.trim();
  };
}
