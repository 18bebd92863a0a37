import { formatLabelledText } from '../../core/transcripts/format-exchange.ts';
import { formatAge, toSingleLine } from '../../lib/text/format.ts';
import { formatTable } from '../../lib/text/table.ts';
import type { Bundle } from '../../store/bundles.ts';

/** Converts a bundle to its `--json` form. */
export function toBundleJson({ id, timestamp, data }: Bundle): object {
  const { bundle_id, title, description, created_by, via, refs } = data;
  return { id, bundle_id, title, description, created_by, via, refs, extends: data.extends, timestamp };
}

export function formatBundleTable(bundles: readonly Bundle[]): string {
  const rows = bundles.map((bundle) => [
    bundle.data.bundle_id,
    formatAuthor(bundle),
    formatAge(Date.now() - Date.parse(bundle.timestamp)),
    toSingleLine(bundle.data.title, 80),
  ]);
  return rows.length > 0 ? formatTable([['ID', 'BY', 'AGE', 'TITLE'], ...rows]) : 'No bundles.\n';
}

export function formatBundleHeading(bundle: Bundle): string {
  const { bundle_id, title, description, refs, extends: parent = '' } = bundle.data;
  const fields = { ...refs, extends: [parent] };
  const rows = Object.entries(fields).map(([label, values]) => [`  ${label}:`, toSingleLine(values.join(', '), 2000)]);
  return [
    `${bundle_id} by ${formatAuthor(bundle)}, ${bundle.timestamp.slice(0, 19)}\n`,
    formatLabelledText('title', title),
    `${formatLabelledText('about', description)}\n`,
    formatTable(rows.filter(([, values]) => values)),
  ].join('');
}

function formatAuthor({ data: { created_by, via } }: Bundle): string {
  return via ? `${created_by} (via ${via})` : created_by;
}
