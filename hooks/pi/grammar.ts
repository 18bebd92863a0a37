import type { Grammar } from '../common/arguments.ts';

export const historyFlags = ['--continue', '--resume', '--session', '--session-id', '--fork'];

const negatableFeatures =
  'session tools builtin-tools extensions mcp skills prompt-templates themes context-files approve';

export const grammar: Grammar = {
  switches: [
    ...['--continue', '--resume', '--print', '--verbose', '--approve', '--offline'],
    ...negatableFeatures.split(' ').map((feature) => `--no-${feature}`),
  ],
  variadicFlags: [],
  aliases: {
    '-c': '--continue',
    '-r': '--resume',
    '-p': '--print',
    '-n': '--name',
    '-t': '--tools',
    '-e': '--extension',
    '-a': '--approve',
  },
  oneTimeFlags: [...historyFlags, '--print'],
};

const longFlagsByShortFlag: Readonly<Record<string, string>> = {
  '-nt': '--no-tools',
  '-nbt': '--no-builtin-tools',
  '-xt': '--exclude-tools',
  '-ne': '--no-extensions',
  '-ns': '--no-skills',
  '-np': '--no-prompt-templates',
  '-nc': '--no-context-files',
  '-na': '--no-approve',
};

/** Expands multi-letter short flags such as `-nt`, which would otherwise parse as `-n` with the value `t`. */
export function expandShortFlags(args: readonly string[]): string[] {
  return args.map((word) => (Object.hasOwn(longFlagsByShortFlag, word) ? (longFlagsByShortFlag[word] ?? word) : word));
}
