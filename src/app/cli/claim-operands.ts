import { parsePathPattern } from '../../features/claims/path-pattern.ts';
import type { PathPattern } from '../../store/claims.ts';
import { maxClaimPatternsInDaemon } from '../use-cases/daemon-limits.ts';
import type { Invocation } from './command.ts';
import type { CommandContext } from './context.ts';

/** The paths and globs that `claim` or `release` was given. */
export function parseClaimOperands(
  context: CommandContext,
  { operands, trailingArgs = [] }: Invocation<unknown>,
): PathPattern[] {
  if (operands.length + trailingArgs.length > maxClaimPatternsInDaemon) context.requireOwnProcess();
  return [...operands, ...trailingArgs].map((pathOrGlob) => parsePathPattern(pathOrGlob, context.cwd));
}
