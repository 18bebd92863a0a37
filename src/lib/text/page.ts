export interface PageLimits {
  readonly maxItems: number;
  /** The page ends with the item that takes it past this many characters. */
  readonly maxCharacters: number;
}

/** Reads from the start of `source`, and no further than the limits. `isFull` means that more may follow. */
export function takePage<Item>(
  source: Iterable<Item>,
  getLength: (item: Item) => number,
  { maxItems, maxCharacters }: PageLimits,
): { items: Item[]; isFull: boolean } {
  const items: Item[] = [];
  let characterCount = 0;
  for (const item of source) {
    characterCount += getLength(item);
    if (items.push(item) === maxItems || characterCount > maxCharacters) return { items, isFull: true };
  }
  return { items, isFull: false };
}
