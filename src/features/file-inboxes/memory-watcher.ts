import { constants, lstatSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { enqueueMessage } from '../../core/messaging/enqueue.ts';
import { getErrorCode, HcomError } from '../../lib/errors.ts';
import { toSingleLine } from '../../lib/text/format.ts';
import type { Agent } from '../../store/agent-record.ts';
import { listLiveAgents } from '../../store/agents.ts';
import { type MemoryDigests, readMemoryDigests, saveMemoryDigests } from '../../store/bridges.ts';
import type { Store } from '../../store/store.ts';
import { computeDigest } from './digest.ts';
import { readRange, withRegularFile } from './inbox-directory.ts';
import { maxAttachments, resolveWorkspaceAttachment } from './line-to-message.ts';

const maxEntries = 10_000;
/** A larger file is compared by size and ctime instead of by digest. */
const maxDigestedBytes = 16 * 1024 * 1024;

/** Announces changed files of a directory to the other agents. The first scan ever only records a baseline. */
export class MemoryWatcher {
  readonly #store: Store;
  readonly #agent: Agent;
  readonly #directory: string;
  readonly #inboxDirectory: string;
  #announcedDigests: MemoryDigests | undefined;
  /** Digests keyed by size, ctime and path, so that a file is read only after it was written. */
  #cache = new Map<string, string>();

  constructor(store: Store, agent: Agent, directory: string, inboxDirectory: string) {
    this.#store = store;
    this.#agent = agent;
    this.#directory = directory;
    this.#inboxDirectory = inboxDirectory;
    this.#announcedDigests = readMemoryDigests(store, agent.name, directory);
  }

  /** Returns the message id of the announcement, if any file has changed. */
  checkForChanges(): number | undefined {
    const current = this.#scanDigests();
    const previous = this.#announcedDigests ?? current;
    const changed = [...current.keys()].filter((path) => current.get(path) !== previous.get(path));
    const removed = [...previous.keys()].filter((path) => !current.has(path));
    const hasChanges = changed.length + removed.length > 0;
    if (this.#announcedDigests && !hasChanges) return undefined;
    const id = this.#store.write(() => {
      saveMemoryDigests(this.#store, this.#agent.name, this.#directory, current);
      const changes = [
        ...changed.map((path) => `${previous.has(path) ? 'changed' : 'added'}: ${path}`),
        ...removed.map((path) => `removed: ${path}`),
      ];
      return hasChanges ? this.#announceChanges(changes, changed) : undefined;
    });
    this.#announcedDigests = current;
    return id;
  }

  /** The announcement wakes no agent: it is delivered with each agent's next message. */
  #announceChanges(changes: readonly string[], changed: readonly string[]): number {
    const { name } = this.#agent;
    const listed = changes.slice(0, maxAttachments).map((line) => toSingleLine(line, 500));
    const overflowNote = changes.length > listed.length ? [`and ${changes.length - listed.length} more`] : [];
    const recipients = listLiveAgents(this.#store).filter(
      (agent) => agent.name !== name && !agent.executesMessages && agent.kind !== 'remote',
    );
    const data = {
      from: name,
      text: [`Memory in ${this.#directory} has changed.`, ...listed, ...overflowNote].join('\n'),
      sender_kind: 'instance',
      scope: 'broadcast',
      delivered_to: recipients.map((agent) => agent.name),
      mentions: [],
      intent: 'inform',
      message_type: 'memory',
      attachments: changed
        .slice(0, maxAttachments)
        .flatMap((path) => ignoreUnavailableFile(() => resolveWorkspaceAttachment(this.#directory, path)) ?? []),
    } as const;
    return enqueueMessage(this.#store, data, { wakes: false });
  }

  #scanDigests(): MemoryDigests {
    const digests = new Map<string, string>();
    const cache = new Map<string, string>();
    for (const path of listFiles(this.#directory, this.#inboxDirectory)) {
      ignoreUnavailableFile(() => {
        const file = join(this.#directory, path);
        const { size, ctimeMs } = lstatSync(file);
        const version = `${size} ${ctimeMs} ${path}`;
        const digest = this.#cache.get(version) ?? (size > maxDigestedBytes ? version : computeFileDigest(file, size));
        cache.set(version, digest);
        digests.set(path, digest);
      });
    }
    this.#cache = cache;
    return digests;
  }
}

/** Returns paths relative to `root`. Skips symlinks and hidden entries, such as `.git` and editors' swap files. */
function listFiles(root: string, excludedDirectory: string): string[] {
  const files: string[] = [];
  const directories = ignoreUnavailableFile(() => realpathSync.native(root)) === root ? [''] : [];
  for (const directory of directories) {
    for (const entry of ignoreUnavailableFile(() => readdirSync(join(root, directory), { withFileTypes: true })) ??
      []) {
      const path = join(directory, entry.name);
      if (entry.name.startsWith('.') || join(root, path) === excludedDirectory) continue;
      if (entry.isDirectory()) directories.push(path);
      else if (entry.isFile()) files.push(path);
    }
    const subdirectoryCount = directories.length - 1;
    if (files.length + subdirectoryCount > maxEntries) {
      throw new HcomError(`${root} contains over ${maxEntries} files. Pass a smaller directory to --memory.`);
    }
  }
  return files.sort();
}

function computeFileDigest(path: string, size: number): string {
  return withRegularFile(path, constants.O_RDONLY, (file) => computeDigest(readRange(file, 0, size)));
}

/** A file can be deleted, or replaced by another file type, between any two system calls. */
function ignoreUnavailableFile<Result>(operation: () => Result): Result | undefined {
  try {
    return operation();
  } catch (error) {
    if (error instanceof HcomError || ['ENOENT', 'ENOTDIR', 'EACCES'].includes(getErrorCode(error))) return undefined;
    throw error;
  }
}
