import { chmodSync, constants, copyFileSync, existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Paths } from '../../core/runtime/paths.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { HcomError } from '../../lib/errors.ts';
import { ensurePrivateDirectory } from '../../lib/fs/files.ts';
import type { Attachment } from '../../store/messages.ts';
import { isOutgoing } from '../../store/relay-messages.ts';

/** The limit on the total size of one message's attachments. */
export const maxRelayedBytes: number = 64 * 1024 * 1024;

/**
 * Copies the attachments of a message for another device, since the originals may change or be deleted before it is
 * reachable. Runs in the message's transaction, so a failure sends nothing.
 */
export function stageOutgoingAttachments(
  { store, paths }: RuntimeContext,
  messageId: number,
  attachments: readonly Attachment[],
): void {
  if (!isOutgoing(store, messageId)) return;
  const size = attachments.reduce((sum, { path }) => sum + statSync(path).size, 0);
  if (size > maxRelayedBytes) {
    throw new HcomError(
      `attachments for another device are limited to ${maxRelayedBytes / 2 ** 20} MiB in total, and these total ` +
        `${Math.ceil(size / 2 ** 20)} MiB. Nothing was sent. Split them over several messages, or copy them another way.`,
    );
  }
  ensurePrivateDirectory(join(getOutgoingDirectory(paths), String(messageId)));
  for (const [index, { path }] of attachments.entries()) {
    const copy = getStagedFilePath(paths, messageId, index);
    copyFileSync(path, copy, constants.COPYFILE_FICLONE);
    chmodSync(copy, 0o600);
  }
}

export function getStagedFilePath(paths: Paths, messageId: number, index: number): string {
  return join(getOutgoingDirectory(paths), String(messageId), String(index));
}

/** Deletes staged copies that no device still needs. The write lock protects those of an uncommitted message. */
export function deleteRelayedFiles({ store, paths }: RuntimeContext): void {
  const directory = getOutgoingDirectory(paths);
  if (!existsSync(directory)) return;
  store.write(() => {
    const relayed = readdirSync(directory).filter((name) => /^\d+$/.test(name) && !isOutgoing(store, Number(name)));
    for (const name of relayed) rmSync(join(directory, name), { recursive: true, force: true });
  });
}

function getOutgoingDirectory(paths: Paths): string {
  return join(paths.state, 'attachments', 'outgoing');
}
