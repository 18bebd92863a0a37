import { join } from 'node:path';
import type { AgentCli, SettingsHooks, SettingsRequest } from '../../../hooks/index.ts';
import type { Environment } from '../../lib/process/environment.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { approvedCommands } from './program.ts';

/** One CLI's `SettingsHooks`, bound to the current user's `SettingsRequest`. */
export type BoundSettingsHooks = { readonly [Method in keyof SettingsHooks]: () => ReturnType<SettingsHooks[Method]> };

/** Returns undefined for a CLI that does not support hooks in its settings. */
export async function loadSettingsHooks(
  { paths, config }: RuntimeContext,
  cli: AgentCli,
  env: Environment,
): Promise<BoundSettingsHooks | undefined> {
  const hooks = await cli.loadSettingsHooks?.();
  if (!hooks) return undefined;
  const request: SettingsRequest = {
    env,
    shimPath: paths.shim,
    cliDirectory: join(paths.home, 'clis', cli.name),
    approvedCommands: config.getBoolean('auto_approve', { env }) ? approvedCommands : [],
  };
  return {
    getStatus: () => hooks.getStatus(request),
    add: () => hooks.add(request),
    remove: () => hooks.remove(request),
  };
}

/** Returns false for an unreadable settings file, since the CLI would run no hooks from it. */
export async function areHooksAdded(runtime: RuntimeContext, cli: AgentCli, env: Environment): Promise<boolean> {
  const status = await (await loadSettingsHooks(runtime, cli, env))?.getStatus().catch(() => undefined);
  return status?.isInstalled === true;
}
