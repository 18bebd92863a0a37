import { EventEmitter } from 'node:events';
import { watch } from 'node:fs';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { createWakeFileRoute, watchWakeFile } from '../../../hooks/common/wake-file.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';

vi.mock('node:fs', async (original) => ({ ...(await original<object>()), watch: vi.fn(() => new EventEmitter()) }));

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

async function startWatching() {
  const directory = createTestEnvironment().createDirectory('agent');
  const [onWake, controller] = [vi.fn(), new AbortController()];
  onTestFinished(() => controller.abort());
  watchWakeFile(directory, onWake, controller.signal);
  await vi.advanceTimersByTimeAsync(1);
  return { onWake, watching: controller, wake: () => createWakeFileRoute(directory).wake('<hcom>') };
}

test('a wake is consumed promptly if only the temporary file fires a watch event, as on Bun 1.3', async () => {
  const { onWake, wake } = await startWatching();
  const emitChange = vi.mocked(watch).mock.lastCall.at(-1) as () => void;
  emitChange();
  await wake();
  await vi.advanceTimersByTimeAsync(50);
  expect(onWake.mock.calls).toEqual([['<hcom>']]);
});

test('polling consumes each wake once if the directory cannot be watched', async () => {
  vi.mocked(watch).mockImplementationOnce(() => {
    throw new Error('ENOSPC: System limit for number of file watchers reached');
  });
  const { onWake, wake } = await startWatching();
  for (const count of [1, 2]) {
    await wake();
    await vi.advanceTimersByTimeAsync(3000);
    expect(onWake).toHaveBeenCalledTimes(count);
  }
});

test('an aborted watcher does not consume a wake', async () => {
  const { onWake, wake, watching: controller } = await startWatching();
  controller.abort();
  await wake();
  await vi.advanceTimersByTimeAsync(3000);
  expect(onWake).not.toHaveBeenCalled();
});
