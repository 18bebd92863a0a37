import type { BundleInput } from '../../features/bundles/bundles.ts';
import type { OptionSpec } from '../input/option-spec.ts';

/** The options of every command that creates a bundle. */
export interface BundleOptions {
  readonly title?: string;
  readonly description?: string;
  readonly events?: readonly string[];
  readonly files?: readonly string[];
  readonly transcript?: readonly string[];
  readonly extends?: string;
}

export const bundleOptions: readonly OptionSpec[] = [
  ['--title <text>', "a bundle's title"],
  ['--description <text>', "a bundle's description"],
  ['--events <ids>', 'its events, such as 1,5-10', parseCommaList],
  ['--files <paths>', 'its files, such as a.ts,b.ts', parseCommaList],
  ['--transcript <ranges>', 'its part of your conversation, such as 3-14:normal,6:full,9:detailed', parseCommaList],
  ['--extends <id>', 'the parent bundle'],
];

/** Undefined if none of the options was given. */
export function parseBundleOptions(options: BundleOptions): BundleInput | undefined {
  const { title, description, events, files, transcript, extends: parent } = options;
  if ((title ?? description ?? events ?? files ?? transcript ?? parent) === undefined) return undefined;
  return {
    title,
    description,
    extends: parent,
    refs: { events: events ?? [], files: files ?? [], transcript: transcript ?? [] },
  };
}

function parseCommaList(value: string, previous: readonly string[] = []): string[] {
  return [...previous, ...value.split(',').flatMap((item) => item.trim() || [])];
}
