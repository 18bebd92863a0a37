import { existsSync, realpathSync, statSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { getErrorCode, HcomError } from '../../lib/errors.ts';
import type { Attachment } from '../../store/messages.ts';
import { type Caller, type CallerProcess, isRestricted } from '../agents/caller.ts';

const maxAttachments = 100;

/**
 * Returns the real path. `send` is pre-approved, so a restricted caller is limited to its workspace and temporary
 * files.
 */
export function resolveSendablePath(
  caller: Caller,
  { cwd, env }: Pick<CallerProcess, 'cwd' | 'env'>,
  inputPath: string,
): string {
  const path = resolveRealPath(resolve(cwd, inputPath), inputPath);
  if (!caller.host || !isRestricted(caller)) return path;
  const roots = [caller.host.directory, '/tmp', env.TMPDIR ?? '/tmp'].filter(existsSync);
  if (roots.some((root) => path.startsWith(realpathSync.native(root).replace(/\/?$/, sep)))) return path;
  throw new HcomError(
    `${inputPath} is outside your workspace (${caller.host.directory}) and the temporary directory. Copy it there first.`,
  );
}

/** A message carries only each attachment's path, MIME type and size. */
export async function describeAttachments(
  caller: Caller,
  origin: Pick<CallerProcess, 'cwd' | 'env'>,
  paths: readonly string[],
): Promise<Attachment[]> {
  if (paths.length > maxAttachments) throw new HcomError(`a message takes up to ${maxAttachments} attachments.`);
  const { default: mime } = await import('mime/lite');
  return paths.map((inputPath) => {
    const path = resolveSendablePath(caller, origin, inputPath);
    const stat = statSync(path);
    if (!stat.isFile()) throw new HcomError(`cannot attach ${inputPath}: it is not a file.`);
    return { path, mime_type: mime.getType(path) ?? 'application/octet-stream', size: stat.size };
  });
}

function resolveRealPath(path: string, inputPath: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    throw new HcomError(
      `cannot read ${inputPath}: ${getErrorCode(error) === 'ENOENT' ? 'no such file' : getErrorCode(error)}.`,
    );
  }
}
