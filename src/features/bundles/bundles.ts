import { randomBytes } from 'node:crypto';
import type { Caller, CallerProcess } from '../../core/agents/caller.ts';
import { resolveSendablePath } from '../../core/messaging/attachments.ts';
import { getSenderInstance } from '../../core/messaging/enqueue.ts';
import type { Sender } from '../../core/messaging/sender.ts';
import { HcomError } from '../../lib/errors.ts';
import { type Bundle, type BundleData, type BundleRefs, listLatestBundles } from '../../store/bundles.ts';
import { appendEvent, getLastEventId } from '../../store/events.ts';
import type { Store } from '../../store/store.ts';
import { parseEventRef, parseTranscriptRef } from './refs.ts';

export interface BundleInput {
  readonly title?: string;
  readonly description?: string;
  readonly refs: BundleRefs;
  readonly extends?: string;
}

export interface BundleAuthor {
  readonly caller: Caller;
  readonly sender: Sender;
  readonly origin: Pick<CallerProcess, 'cwd' | 'env'>;
}

const idPrefix = 'bundle:';
const maxLengths = { title: 500, description: 100_000 } as const;
const maxRefs = 500;

/** Validates `input` and appends a bundle event. Returns the bundle's id. */
export function createBundle(store: Store, input: BundleInput, author: BundleAuthor): string {
  const { from, via, agent } = author.sender;
  const data: BundleData = {
    bundle_id: idPrefix + randomBytes(4).toString('hex'),
    title: requireText(input, 'title'),
    description: requireText(input, 'description'),
    refs: validateRefs(store, input.refs, author),
    extends: input.extends === undefined ? undefined : requireBundle(store, input.extends).data.bundle_id,
    created_by: from,
    via,
    directory: author.origin.cwd,
    session_id: agent?.conversationId,
    transcript_path: agent?.transcriptPath,
  };
  appendEvent(store, 'bundle', getSenderInstance({ from, sender_kind: agent ? 'instance' : 'external' }), data);
  return data.bundle_id;
}

/** The `bundle:` prefix of `idOrPrefix` is optional. */
export function requireBundle(store: Store, idOrPrefix: string | undefined): Bundle {
  if (!idOrPrefix) throw new HcomError('missing bundle id. See: hcom bundle list');
  const [bundle, other] = listLatestBundles(store, 2, idPrefix + idOrPrefix.toLowerCase().replace(idPrefix, ''));
  if (!bundle) throw new HcomError(`there is no bundle '${idOrPrefix}'. See: hcom bundle list`);
  if (!other) return bundle;
  throw new HcomError(
    `'${idOrPrefix}' could be ${bundle.data.bundle_id} or ${other.data.bundle_id}. Use a longer prefix.`,
  );
}

/** Lists `newest`, then the bundles that it extends, transitively. */
export function listBundleChain(store: Store, newest: Bundle): Bundle[] {
  const chain = [newest];
  for (const { id, data } of chain) {
    if (data.extends) chain.push(...listLatestBundles(store, 1, data.extends, id));
  }
  return chain;
}

function requireText(input: BundleInput, field: keyof typeof maxLengths): string {
  const text = input[field]?.trim() ?? '';
  if (text !== '' && text.length <= maxLengths[field]) return text;
  throw new HcomError(`a bundle needs a --${field} of 1 to ${maxLengths[field]} characters.`);
}

function validateRefs(store: Store, refs: BundleRefs, { caller, sender, origin }: BundleAuthor): BundleRefs {
  const { events, files, transcript } = refs;
  if (events.length + files.length + transcript.length > maxRefs) {
    throw new HcomError(
      `a bundle can have at most ${maxRefs} references. Use ranges, or a second bundle with --extends.`,
    );
  }
  const futureRef = events.find((ref) => parseEventRef(ref).from > getLastEventId(store));
  if (futureRef) throw new HcomError(`there is no event ${futureRef} yet. See: hcom events`);
  for (const file of files) resolveSendablePath(caller, origin, file);
  for (const ref of transcript) parseTranscriptRef(ref);
  if (transcript.length === 0 || sender.agent) return refs;
  throw new HcomError('only an agent has a transcript. Omit --transcript, or pass --name.');
}
