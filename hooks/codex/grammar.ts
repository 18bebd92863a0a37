import {
  type Argument,
  formatPositionals,
  type Grammar,
  getFlagValues,
  hasFlag,
  mergeArguments,
  omitFlags,
  splitArguments,
} from '../common/arguments.ts';

export const grammar: Grammar = {
  switches: [
    '--all',
    '--approve-for-me',
    '--cloud',
    '--dangerously-bypass-hook-trust',
    '--ephemeral',
    '--full-auto',
    '--ignore-rules',
    '--ignore-user-config',
    '--include-non-interactive',
    '--json',
    '--last',
    '--no-alt-screen',
    '--no-daemon',
    '--oss',
    '--search',
    '--skip-git-repo-check',
    '--strict-config',
    '--trust',
    '--worktree',
    '--yolo',
  ],
  variadicFlags: ['--image'],
  aliases: {
    '--dangerously-bypass-approvals-and-sandbox': '--yolo',
    '-a': '--ask-for-approval',
    '-C': '--cd',
    '-c': '--config',
    '-i': '--image',
    '-m': '--model',
    '-o': '--output-last-message',
    '-p': '--profile',
    '-s': '--sandbox',
  },
  oneTimeFlags: ['--last', '--all', '--include-non-interactive', '--image', '--worktree', '--cd'],
  getSettingKey({ flag, values: [value = ''] }) {
    if (flag === '--config') return `config ${value.split('=')[0]?.trim()}`;
    return flag === '--enable' || flag === '--disable' ? `config features.${value}` : undefined;
  },
};

/** `codex [exec] [resume|fork [ID]] [PROMPT]`, with flags anywhere. */
export interface CommandLine {
  readonly flags: readonly Argument[];
  readonly isExec: boolean;
  /** `resume`, `fork` or `review`. */
  readonly action: string | undefined;
  /** The conversation id passed to `action`, or empty. */
  readonly target: readonly string[];
  readonly prompt: readonly string[];
}

export function parseCommandLine(args: readonly string[]): CommandLine {
  const flags = splitArguments(args, grammar);
  const positionals = getFlagValues(flags, undefined);
  const isExec = positionals[0] === 'exec' || positionals[0] === 'e';
  if (isExec) positionals.shift();
  const action = ['resume', 'fork', 'review'].includes(positionals[0] ?? '') ? positionals.shift() : undefined;
  const target = action && action !== 'review' && !hasFlag(flags, '--last') ? positionals.splice(0, 1) : [];
  return { flags: flags.filter(({ flag }) => flag), isExec, action, target, prompt: positionals };
}

/** Flag position matters: `exec resume` accepts fewer flags than `exec`, and only `resume` accepts `--last`. */
export function formatCommandLine({ flags, isExec, action, target, prompt }: CommandLine): string[] {
  const positionals = formatPositionals([...target, ...prompt]);
  const actionWord = action ? [action] : [];
  if (!isExec) return [...actionWord, ...omitFlags(flags), ...positionals];
  const isAfterAction = ({ flag }: Argument): boolean =>
    action === 'review' || ['--last', '--all', '--image'].includes(flag ?? '');
  const leadingFlags = flags.filter((argument) => !isAfterAction(argument));
  return ['exec', ...omitFlags(leadingFlags), ...actionWord, ...omitFlags(flags.filter(isAfterAction)), ...positionals];
}

export function mergeArgs(savedArgs: readonly string[], overrideArgs: readonly string[]): string[] {
  const [saved, overrides] = [parseCommandLine(savedArgs), parseCommandLine(overrideArgs)];
  // Codex rejects --yolo combined with either of the two flags that it implies.
  const restrictionFlags = ['--sandbox', '--ask-for-approval'];
  const conflictingFlags = hasFlag(overrides.flags, '--yolo')
    ? restrictionFlags
    : hasFlag(overrides.flags, ...restrictionFlags)
      ? ['--yolo']
      : [];
  const merged = mergeArguments(omitFlags(saved.flags, ...conflictingFlags), omitFlags(overrides.flags), grammar);
  return formatCommandLine({
    ...overrides,
    flags: splitArguments(merged, grammar),
    isExec: saved.isExec || overrides.isExec,
  });
}
