import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestRuntime } from '../../support/runtime.ts';
import { waitUntil } from '../../support/wait-until.ts';

test("subscribers are notified of another process's commit even when fs.watch fails", async () => {
  const { environment, runtime } = createTestRuntime('ann');
  await environment.getDaemonPid();
  // This makes `watch` throw, as it does when the inotify watch limit is reached.
  rmSync(join(environment.state, 'bell'));
  let notificationCount = 0;
  runtime.changeNotifier.subscribe(() => notificationCount++);
  expect(notificationCount).toBe(0);
  await environment.hcom('send', '@ann', '--', 'hi');
  await waitUntil(() => notificationCount > 0);
});
