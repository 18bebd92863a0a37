import type { HookAnswer } from '../../../hooks/index.ts';
import type { HookCall } from '../../core/hook-calls/step.ts';
import { findAgent } from '../../store/agents.ts';
import { type Claim, listActiveClaims } from '../../store/claims.ts';

/** Denies a tool call that writes a file claimed by another holder. */
export function guardClaims(hook: HookCall): Promise<HookAnswer | undefined> | undefined {
  const { runtime, event } = hook;
  if (event.kind !== 'tool-start' || event.call.writes.length === 0) return undefined;
  const claims = listActiveClaims(runtime.store);
  return claims.length > 0 ? checkWrites(hook, claims, event.call.writes) : undefined;
}

async function checkWrites(
  { runtime: { store }, agent, event }: HookCall,
  claims: readonly Claim[],
  paths: readonly string[],
): Promise<HookAnswer | undefined> {
  const { findWriteConflict } = await import('./claims.ts');
  // A built-in subagent shares its parent's claims.
  const isOwn = (holder: string): boolean =>
    [agent.name, agent.subagent?.parent].includes(holder) ||
    (event.subagent !== undefined && findAgent(store, holder)?.subagent?.id === event.subagent.id);
  const reason = findWriteConflict(store, claims, paths, isOwn);
  return reason ? { refusal: `hcom: nothing was written. ${reason}\nDo not change it by another route.` } : undefined;
}
