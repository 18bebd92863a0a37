import { createHash } from 'node:crypto';
import { appendFileSync, constants, existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import type { Paths } from '../../core/runtime/paths.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { ensurePrivateDirectory } from '../../lib/fs/files.ts';
import type { Attachment } from '../../store/messages.ts';
import { findLocalMessageId, type MessageOrigin } from '../../store/relay-messages.ts';
import { maxRelayedBytes } from './outgoing-files.ts';
import type { PeerRequest, RelayedFile } from './protocol.ts';

/** Cannot collide with a received file: `sanitizeFileName` strips leading dots. */
const partialFileName = '.partial';
const appendFlags = constants.O_WRONLY | constants.O_CREAT | constants.O_APPEND | constants.O_NOFOLLOW;

/** Appends the bytes of `chunk` that are not stored yet, and returns the number of bytes received so far. */
export function receiveChunk(
  { store, paths }: RuntimeContext,
  device: string,
  chunk: PeerRequest<'chunk'>,
): { received: number } {
  // The message is already stored but the sender missed the acknowledgement, so it can skip the whole file.
  if (findLocalMessageId(store, device, chunk.id, chunk.timestamp) !== undefined) return { received: maxRelayedBytes };
  const path = join(
    ensurePrivateDirectory(getIncomingDirectory(paths, { ...chunk, device }, chunk.index)),
    partialFileName,
  );
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  const newBytes = Buffer.from(chunk.base64, 'base64').subarray(Math.max(0, size - chunk.offset));
  if (chunk.offset > size)
    throw new Error(`invalid attachment chunk: offset ${chunk.offset}, but only ${size} bytes were received`);
  if (size + newBytes.length > maxRelayedBytes) throw new Error(`an attachment exceeds ${maxRelayedBytes} bytes`);
  appendFileSync(path, newBytes, { flag: appendFlags as never, mode: 0o600 });
  return { received: size + newBytes.length };
}

/**
 * Verifies a received file's checksum and gives it its final name. On a mismatch, deletes it so that it is sent again.
 */
export async function finalizeIncomingFile(
  paths: Paths,
  origin: MessageOrigin,
  index: number,
  file: RelayedFile,
): Promise<Attachment> {
  const directory = getIncomingDirectory(paths, origin, index);
  const partialPath = join(directory, partialFileName);
  const attachment = { path: join(directory, sanitizeFileName(file.name)), mime_type: file.mime_type, size: file.size };
  if (existsSync(attachment.path) && !existsSync(partialPath)) return attachment;
  if ((await syncAndHashFile(partialPath)) !== file.sha256) {
    rmSync(partialPath);
    throw new Error('an attachment does not match its checksum');
  }
  renameSync(partialPath, attachment.path);
  return attachment;
}

/**
 * Keeps the last 60 characters, including the extension, and replaces those special to a path, a shell or an envelope.
 */
export function sanitizeFileName(name: string): string {
  const sanitized = [...name.replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '_')].slice(-60).join('');
  return sanitized.replace(/^[._-]+/, '') || 'file';
}

/** The directory name is a hash, so that the path contains no text chosen by the sender. */
function getIncomingDirectory(paths: Paths, { device, id, timestamp }: MessageOrigin, index: number): string {
  const hash = createHash('sha256').update(JSON.stringify([device, id, timestamp, index]));
  return join(paths.state, 'attachments', 'incoming', hash.digest('hex').slice(0, 16));
}

/** Reuses one buffer: a stream's chunks would grow the daemon's memory by the file size until garbage collection. */
async function syncAndHashFile(path: string): Promise<string> {
  const file = await open(path, 'r+');
  try {
    await file.sync();
    const hash = createHash('sha256');
    const buffer = Buffer.alloc(1024 * 1024);
    for (;;) {
      const { bytesRead } = await file.read(buffer);
      if (bytesRead === 0) return hash.digest('hex');
      hash.update(buffer.subarray(0, bytesRead));
    }
  } finally {
    await file.close();
  }
}
