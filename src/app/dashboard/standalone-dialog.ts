import type { CallerProcess } from '../../core/agents/caller.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import type { Dialog, DialogContext } from './dialogs/dialog.ts';
import { KillDialog } from './dialogs/kill.ts';
import { SpawnDialog } from './dialogs/spawn.ts';
import { WriteDialog } from './dialogs/write.ts';
import { padToHeight } from './display/line.ts';
import type { App, AppHost } from './display/run-app.ts';
import { createLiveQueryCache } from './live-query-cache.ts';
import { renderHints } from './views/theme.ts';

export interface StandaloneDialogOptions {
  readonly only: keyof typeof dialogFactories;
  readonly tool?: string;
  readonly quote?: string;
}

const dialogFactories = {
  spawn: (context: DialogContext, { tool }: { tool?: string }): Dialog => new SpawnDialog(context, tool),
  write: (context: DialogContext, { quote }: { quote?: string }): Dialog => new WriteDialog(context, { quote }),
  kill: (context: DialogContext): Dialog => new KillDialog(context),
};

/** Runs one dialog without the dashboard, for a tmux popup. */
export function createStandaloneDialog(
  runtime: RuntimeContext,
  origin: CallerProcess,
  host: AppHost,
  options: StandaloneDialogOptions,
): App {
  const dialog = dialogFactories[options.only](
    { runtime, origin, host, queryCache: createLiveQueryCache(runtime, host), close: host.quit },
    options,
  );
  return {
    handleKey: (key) => dialog.handleKey(key),
    render({ width, height }) {
      return [
        ...padToHeight(dialog.render({ width, height: height - 1 }), height - 1),
        renderHints(dialog.hints, width),
      ];
    },
  };
}
