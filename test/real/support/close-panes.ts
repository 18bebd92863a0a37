import type { TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

/** Kills the processes in all panes. On SIGHUP some CLIs save files, which would race with removing their home. */
export async function closePanes(environment: TestEnvironment) {
  const pids = await environment.tmux('list-panes', '-aF', '#{?pane_dead,,#{pane_pid}}').catch(() => '');
  for (const pid of pids.split('\n').filter(Boolean)) {
    try {
      process.kill(-Number(pid), 'SIGKILL');
    } catch {}
  }
  const listLivePanes = () => environment.tmux('list-panes', '-aF', '#{?pane_dead,,living}').catch(() => '');
  await waitUntil(async () => !(await listLivePanes()).includes('living'));
}
