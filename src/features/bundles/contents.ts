import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import type { Caller, CallerProcess } from '../../core/agents/caller.ts';
import { requireAgent } from '../../core/agents/lookup.ts';
import { formatEventLines } from '../../core/events/format.ts';
import { findEvents } from '../../core/events/search.ts';
import { findEventsIncludingArchives } from '../../core/events/search-archives.ts';
import { resolveSendablePath } from '../../core/messaging/attachments.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { formatExchange } from '../../core/transcripts/format-exchange.ts';
import { readAgentExchanges } from '../../core/transcripts/transcript.ts';
import { getErrorMessage, HcomError } from '../../lib/errors.ts';
import { toSingleLine } from '../../lib/text/format.ts';
import type { Bundle } from '../../store/bundles.ts';
import { formatBundleHeading } from './format.ts';
import { parseEventRef, parseTranscriptRef } from './refs.ts';

const maxFileBytes = 256 * 1024;
const maxEventsPerRange = 1000;

/** Yields the current content of each reference as a section. An unreadable reference yields its error message. */
export async function* renderBundleContents(
  runtime: RuntimeContext,
  bundle: Bundle,
  reader: Caller,
  { env }: CallerProcess,
): AsyncGenerator<string> {
  const { refs, directory } = bundle.data;
  yield formatBundleHeading(bundle);
  for (const ref of refs.transcript)
    yield await renderSection(`Transcript ${ref}`, () => renderTranscriptRef(runtime, bundle, ref));
  for (const ref of refs.events) yield await renderSection(`Events ${ref}`, () => renderEventsRef(runtime, ref));
  // `bundle` is pre-approved, so the file restrictions of `reader` apply regardless of the bundle's author.
  for (const file of refs.files) {
    yield await renderSection(`File ${file}`, () =>
      renderFile(resolveSendablePath(reader, { cwd: directory, env }, file)),
    );
  }
}

async function renderSection(title: string, read: () => string | Promise<string>): Promise<string> {
  const heading = `\n## ${toSingleLine(title, 500)}\n`;
  try {
    return heading + (await read());
  } catch (error) {
    return `${heading}(not shown: ${toSingleLine(getErrorMessage(error), 1000)})\n`;
  }
}

async function renderTranscriptRef(runtime: RuntimeContext, { instance, data }: Bundle, ref: string): Promise<string> {
  const { detail, ...range } = parseTranscriptRef(ref);
  const bundledConversation = data.session_id
    ? { conversationId: data.session_id, transcriptPath: data.transcript_path }
    : {};
  const texts: string[] = [];
  for await (const exchange of readAgentExchanges(
    runtime,
    { ...requireAgent(runtime.store, instance), ...bundledConversation },
    range,
  )) {
    texts.push(formatExchange(exchange, detail));
  }
  return texts.join('\n') || '(no such exchanges)\n';
}

async function renderEventsRef(runtime: RuntimeContext, ref: string): Promise<string> {
  const { from, to } = parseEventRef(ref);
  const span = { afterId: from - 1, upToId: to, limit: maxEventsPerRange, from: 'oldest' } as const;
  const current = await findEvents(runtime, {}, span);
  const events = current.length > to - from ? current : await findEventsIncludingArchives(runtime, {}, span);
  const isTruncated = events.length === maxEventsPerRange && events.at(-1)?.id !== to;
  return (
    formatEventLines(events, { preservedFields: ['detail'] }) +
    (isTruncated ? `(truncated after ${maxEventsPerRange} events)\n` : '')
  );
}

function renderFile(path: string): string {
  const stat = statSync(path);
  if (!stat.isFile()) throw new HcomError(`${path} is not a file.`);
  if (stat.size > maxFileBytes)
    throw new HcomError(`${path} has ${stat.size} bytes, over the limit of ${maxFileBytes}. Read it directly.`);
  const bytes = readFileSync(path);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new HcomError(`${path} is not UTF-8 text.`);
  // Remove control characters, and indent each line so that it cannot forge a heading.
  const text = new TextDecoder().decode(bytes).replace(/(?![\n\t])\p{Cc}/gu, '');
  return `${text.trimEnd().replace(/^(?=.)/gm, '    ')}\n`;
}
