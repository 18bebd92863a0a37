import type { DetailLevel } from '../../core/transcripts/format-exchange.ts';
import type { OptionSpec } from '../input/option-spec.ts';
import { parseNonNegativeInteger } from '../input/value-parsers.ts';

/** The options of every command that prints exchanges. */
export interface ExchangeOptions {
  readonly last?: number;
  readonly full?: boolean;
  readonly detailed?: boolean;
  readonly json?: boolean;
}

export const exchangeOptions: readonly OptionSpec[] = [
  ['--last <count>', 'how many of the latest exchanges (default 10)', parseNonNegativeInteger],
  ['--full', 'full texts, without truncation'],
  ['--detailed', 'full texts, and each tool call, edit and error'],
  ['--json', 'print JSON'],
];

export function getDetailLevel({ full, detailed }: ExchangeOptions): DetailLevel {
  return detailed ? 'detailed' : full ? 'full' : 'normal';
}
