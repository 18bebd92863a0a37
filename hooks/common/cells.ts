import type { Cell } from './styled-rows.ts';

export function joinCells(cells: readonly Cell[]): string {
  return cells.map((cell) => cell.character).join('');
}

/** Whether the cell is dim or grey, the style of placeholders and suggestions. */
export function isFaint({ isDim, colour }: Cell): boolean {
  if (isDim || colour === '90' || colour === '38;5;8') return true;
  const [, space, ...values] = colour.split(';').map(Number);
  const levels = space === 5 ? getPaletteLevels(values[0] ?? 0) : values;
  const [low, high] = [Math.min(...levels), Math.max(...levels)];
  return levels.length > 0 && high - low <= 48 && low >= 64 && high <= 180;
}

/** Returns the RGB levels of a 256-colour palette entry, or none for the first 16, which depend on the theme. */
function getPaletteLevels(index: number): number[] {
  if (index < 16) return [];
  if (index >= 232) return [8 + (index - 232) * 10];
  return [36, 6, 1].map((divisor) => Math.floor((index - 16) / divisor) % 6).map((step) => step && 55 + step * 40);
}
