import type { Paths } from '../../core/runtime/paths.ts';
import { isTrusted, saveTrust } from '../../core/runtime/trust.ts';
import type { Approval } from '../../core/runtime/trust-approvals.ts';
import { listUserHookFiles, needsTrust } from './config-paths.ts';
import { loadUserHookFile } from './load-hooks.ts';
import { ScriptTrustChecker } from './script-trust.ts';

/** The hook files and scripts that an agent in `directory` would run, if they were trusted. */
export async function listUserHookApprovals(paths: Paths, directory: string): Promise<Approval[]> {
  const scriptChecker = new ScriptTrustChecker(paths, directory);
  const byPath = new Map<string, Approval>();
  for (const file of listUserHookFiles(paths, directory).filter((file) => needsTrust(paths, file))) {
    const { text, userHooks } = await loadUserHookFile(file);
    if (text !== undefined && !isTrusted(paths, file.path, text)) {
      byPath.set(file.path, { title: file.path, text, grant: () => saveTrust(paths, file.path, text) });
    }
    for (const userHook of userHooks)
      for (const script of scriptChecker.listApprovals(userHook)) byPath.set(script.title, script);
  }
  return [...byPath.values()];
}
