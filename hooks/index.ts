export type * from './agent-cli.ts';
export type * from './hook-event.ts';
export type * from './print-mode.ts';
export { agentClis, createGenericCli, findCli, type GenericCliSpec } from './registry.ts';

import type { Environment } from '../src/lib/process/environment.ts';
import type { LeftoverApproval } from './rust-hcom/approvals.ts';

export { answerRustHook } from './rust-hcom/hook-calls.ts';
export type * from './settings-hooks.ts';
export type * from './transcripts.ts';

/** Imports its parsers lazily, to keep command start-up fast. */
export async function findRustApprovals(env: Environment, directory: string): Promise<LeftoverApproval[]> {
  return (await import('./rust-hcom/approvals.ts')).findLeftoverApprovals(env, directory);
}
