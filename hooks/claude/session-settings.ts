import type { SessionSettings } from '../agent-cli.ts';
import { getFlagValues, hasFlag, mergeArguments, splitArguments } from '../common/arguments.ts';
import { grammar } from './grammar.ts';

const bypassFlag = '--dangerously-skip-permissions';
/** These modes run nothing that the user's rules or the user have not approved. */
const restrictiveModes = ['plan', 'default', 'dontAsk'];
const permissiveModes = ['acceptEdits', 'auto'];

/**
 * Claude Code does not restore the permission mode. The model is left as launched: only SessionStart reports it, and a
 * response's model is not the user's choice, because plan mode uses another.
 */
export function applySessionSettings(saved: readonly string[], session: SessionSettings): string[] {
  const flags = splitArguments(saved, grammar);
  const launchMode = hasFlag(flags, bypassFlag)
    ? 'bypassPermissions'
    : getFlagValues(flags, '--permission-mode').at(-1);
  const mode = selectPermissionMode(session, launchMode);
  const effort = hasFlag(flags, '--effort') && session.effort;
  const changedFlags = [
    ...(effort ? [`--effort=${effort}`] : []),
    ...(mode ? [`--permission-mode=${mode}`] : []),
    // The user could return to bypass mode with Shift-Tab, and still can.
    ...(mode && launchMode === 'bypassPermissions' ? ['--allow-dangerously-skip-permissions'] : []),
  ];
  return mergeArguments(saved, changedFlags, grammar);
}

/** Returns undefined to keep `launchMode`. Bypass mode is never restored from the record. */
function selectPermissionMode(
  { permissionMode = '', isTrusted }: SessionSettings,
  launchMode?: string,
): string | undefined {
  if (permissionMode === launchMode) return undefined;
  if (restrictiveModes.includes(permissionMode)) return permissionMode;
  if (!permissiveModes.includes(permissionMode)) return undefined;
  if (isTrusted || launchMode === 'bypassPermissions') return permissionMode;
  // Without a flag the user's settings decide, and they may select a higher mode than this one.
  return permissionMode === 'acceptEdits' ? 'default' : undefined;
}
