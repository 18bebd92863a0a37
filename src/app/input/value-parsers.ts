import { InvalidArgumentError } from 'commander';
import ms, { type StringValue } from 'ms';
import type { Selection } from '../../../hooks/index.ts';
import { parseRange } from '../../core/transcripts/range.ts';
import { HcomError } from '../../lib/errors.ts';
import { toSingleLine } from '../../lib/text/format.ts';

const maxSeconds = 366 * 86_400;
const decimalPattern = /^(\d*\.)?\d+$/;

export function parseNonNegativeInteger(value: string): number {
  if (/^\d{1,15}$/.test(value)) return Number(value);
  throw new InvalidArgumentError('Expected a whole number.');
}

export function parseSeconds(value: string): number {
  if (decimalPattern.test(value) && Number(value) <= maxSeconds) return Number(value);
  throw new InvalidArgumentError('Expected a number of seconds.');
}

/** Creates a parser for `--wait [seconds]` that returns `defaultSeconds` when the value is omitted. */
export function createSecondsParser(defaultSeconds: number): (value: string) => number {
  return (value) => (value === '' ? defaultSeconds : parseSeconds(value));
}

/** Parses a duration such as `15m` into milliseconds. A number without a unit is in seconds. */
export function parseDurationMs(value: string): number {
  const durationMs = decimalPattern.test(value) ? Number(value) * 1000 : value && ms(value as StringValue);
  if (durationMs && durationMs > 0 && durationMs <= maxSeconds * 1000) return durationMs;
  throw new InvalidArgumentError('Expected a time of up to a year, such as 90s, 15m, 2h or 1d.');
}

export function createChoiceParser(...choices: string[]): (value: string) => string {
  return (value) => {
    if (choices.includes(value.toLowerCase())) return value.toLowerCase();
    throw new InvalidArgumentError(`Expected one of: ${choices.join(', ')}.`);
  };
}

/** Wraps `parse` to collect the values of a repeatable option. */
export function createRepeatableParser<Value>(
  parse: (value: string) => Value,
): (value: string, previous?: Value[]) => Value[] {
  return (value, previous = []) => [...previous, parse(value)];
}

/** Parses an optional field of an HTTP or MCP request with the parser of the option of the same name. */
export function parseField<Value>(
  name: string,
  value: string | undefined,
  parse: (value: string) => Value,
): Value | undefined {
  try {
    return value === undefined ? undefined : parse(value);
  } catch (error) {
    throw error instanceof InvalidArgumentError
      ? new HcomError(`${name} '${toSingleLine(value ?? '', 80)}' is not valid. ${error.message}`)
      : error;
  }
}

/** Parses an operand with an option's parser. */
export function parseOperand<Value>(value: string, parse: (value: string) => Value): Value {
  try {
    return parse(value);
  } catch (error) {
    throw error instanceof InvalidArgumentError
      ? new HcomError(`'${value}' is not valid here. ${error.message}`)
      : error;
  }
}

export function parsePositionRange(value: string): Selection {
  const range = parseRange(value);
  if (range) return range;
  throw new InvalidArgumentError('Expected the number of an exchange, from 1, or a range such as 3-7.');
}
