/** Both bounds are inclusive. */
export interface Range {
  readonly from: number;
  readonly to: number;
}

/** Parses a 1-based `6` or `3-14`. */
export function parseRange(text: string): Range | undefined {
  const [, from, to = from] = /^(\d{1,15})(?:-(\d{1,15}))?$/.exec(text) ?? [];
  return Number(from) >= 1 && Number(to) >= Number(from) ? { from: Number(from), to: Number(to) } : undefined;
}
