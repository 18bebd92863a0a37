import type { DetailLevel } from '../../core/transcripts/format-exchange.ts';
import { parseRange, type Range } from '../../core/transcripts/range.ts';
import { HcomError } from '../../lib/errors.ts';

export function parseEventRef(ref: string): Range {
  const range = parseRange(ref.replaceAll('#', ''));
  if (range) return range;
  throw new HcomError(`invalid event reference '${ref}': expected an id or a range, such as 12 or 5-10.`);
}

export function parseTranscriptRef(ref: string): Range & { readonly detail: DetailLevel } {
  const [, positions = '', detail = 'normal'] = /^([^:]+)(?::(normal|full|detailed))?$/.exec(ref.toLowerCase()) ?? [];
  const range = parseRange(positions);
  if (range) return { ...range, detail: detail as DetailLevel };
  throw new HcomError(
    `invalid transcript reference '${ref}': expected N or N-M, optionally with :normal, :full or :detailed.`,
  );
}
