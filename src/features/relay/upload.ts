import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Paths } from '../../core/runtime/paths.ts';
import { getErrorCode } from '../../lib/errors.ts';
import type { Message } from '../../store/messages.ts';
import { getStagedFilePath, maxRelayedBytes } from './outgoing-files.ts';
import type { Peer } from './peer.ts';
import { chunkResponseSchema, type RelayedFile } from './protocol.ts';

/** Fits in one packet when encoded as base64. */
const chunkBytes = 64 * 1024;
const maxChunksInFlight = 4;

/**
 * Uploads a message's attachments before it is sent, and returns their metadata: undefined for a missing staged copy.
 */
export async function uploadFiles(paths: Paths, peer: Peer, message: Message): Promise<(RelayedFile | undefined)[]> {
  const files: (RelayedFile | undefined)[] = [];
  for (const [attachmentIndex, { path, mime_type }] of (message.data.attachments ?? []).entries()) {
    const index = files.filter(Boolean).length;
    const uploaded = await uploadFile(
      peer,
      getStagedFilePath(paths, message.id, attachmentIndex),
      message,
      index,
    ).catch((error) => {
      if (getErrorCode(error) !== 'ENOENT') throw error;
    });
    files.push(uploaded ? { name: basename(path), mime_type, ...uploaded } : undefined);
  }
  return files;
}

/** Each response gives the number of bytes that the peer has, so an interrupted transfer resumes from there. */
async function uploadFile(
  peer: Peer,
  path: string,
  { id, timestamp }: Message,
  index: number,
): Promise<Pick<RelayedFile, 'size' | 'sha256'>> {
  const file = await open(path);
  try {
    const hash = createHash('sha256');
    const buffer = Buffer.alloc(chunkBytes);
    const inFlight: Promise<unknown>[] = [];
    let offset = 0;
    let received = -1;
    for (;;) {
      const { bytesRead } = await file.read(buffer, 0, Math.min(chunkBytes, maxRelayedBytes - offset), offset);
      const chunk = buffer.subarray(0, bytesRead);
      if (offset + bytesRead > received) {
        const response = peer.sendRequest({
          kind: 'chunk',
          id,
          timestamp,
          index,
          offset,
          base64: chunk.toString('base64'),
        });
        // Prevents an unhandled rejection if it fails before it is awaited.
        response.catch(() => {});
        inFlight.push(response);
      }
      const maxPending = offset === 0 || bytesRead === 0 ? 0 : maxChunksInFlight - 1;
      while (inFlight.length > maxPending) received = chunkResponseSchema.parse(await inFlight.shift()).received;
      if (bytesRead === 0) return { size: offset, sha256: hash.digest('hex') };
      hash.update(chunk);
      offset += bytesRead;
    }
  } finally {
    await file.close();
  }
}
