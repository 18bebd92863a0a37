import type { HookAnswer } from '../../../hooks/index.ts';
import type { HookCall } from '../../core/hook-calls/step.ts';
import { clearHookFileCache, listUserHookFiles } from './config-paths.ts';

/** Runs the user hooks for a hook call. If no hook file exists, no other module is loaded. */
export function applyUserHooks(hook: HookCall): Promise<HookAnswer> | undefined {
  if (hook.event.kind === 'session-start') clearHookFileCache();
  const files = listUserHookFiles(hook.runtime.paths, hook.agent.directory);
  return files.length === 0
    ? undefined
    : import('./run-blocking-hooks.ts').then(({ runBlockingHooks }) => runBlockingHooks(hook, files));
}
