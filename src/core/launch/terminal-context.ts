import type { TerminalContext } from '../../../terminals/index.ts';
import { ensurePrivateDirectory } from '../../lib/fs/files.ts';
import type { CallerProcess } from '../agents/caller.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { removeIdentityVariables } from './environment.ts';

/** Describes the caller to the terminal drivers. A terminal that they start must not inherit an agent's identity. */
export function createTerminalContext({ paths }: RuntimeContext, { env, pid }: CallerProcess): TerminalContext {
  return { env: removeIdentityVariables(env), runDirectory: ensurePrivateDirectory(paths.run), pid };
}
