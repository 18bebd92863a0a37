/** JSON with sorted keys, for scripts that compare output as text. */
export function stringifySorted(value: unknown, indent?: number): string {
  return JSON.stringify(sortKeys(value), undefined, indent);
}

export function sortKeys(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(sortKeys);
  const sorted: Record<string, unknown> = {};
  for (const key of Object.keys(value).sort()) sorted[key] = sortKeys((value as Record<string, unknown>)[key]);
  return sorted;
}
