import { builtInHooks } from '../../../../features/user-hooks/built-in/registry.ts';
import { listUserHookFiles } from '../../../../features/user-hooks/config-paths.ts';
import type { UserHookResult } from '../../../../features/user-hooks/hook-result.ts';
import { loadUserHooks } from '../../../../features/user-hooks/load-hooks.ts';
import { testBuiltInHook, testUserHook } from '../../../../features/user-hooks/test-hook.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { formatSuggestion, toSingleLine } from '../../../../lib/text/format.ts';
import type { Command } from '../../command.ts';

interface Options {
  readonly text?: string;
  readonly file?: string;
}

type HookTestRun = readonly [label: string, run: () => Promise<UserHookResult & { readonly isMatch?: boolean }>];

export const command: Command<Options> = {
  usage: ['hooks test NAME [--text TEXT] [--file PATH]'],
  summary: 'Run a hook on a sample, and show its result and duration',
  details: 'It really runs the script or calls the webhook, once for each trigger. Exits 1 if the hook fails.',
  options: [
    ['--text <text>', "the sample's shell command, prompt, message or reply (default: echo hello)"],
    ['--file <path>', 'make the sample tool call an edit of this file, which is not modified'],
  ],
  examples: ["hcom hooks test no-force-push --text 'git push --force'", 'hcom hooks test protect-env --file .env'],
  maxOperands: 1,

  async run({ runtime, cwd, writeStdout }, { options, operands: [name] }) {
    if (name === undefined) throw new HcomError('specify the hook to test. See: hcom hooks list');
    const { userHooks, errors } = await loadUserHooks(runtime.paths, listUserHookFiles(runtime.paths, cwd));
    const sample = { directory: cwd, text: options.text ?? 'echo hello', file: options.file };
    const userHook = userHooks.find((candidate) => candidate.name === name);
    const builtIn = builtInHooks.find((candidate) => candidate.name === name);
    const testRuns: HookTestRun[] =
      userHook?.triggers.map((trigger) => [trigger, () => testUserHook(runtime, userHook, trigger, sample)]) ?? [];
    if (builtIn && !userHook) testRuns.push([name, () => testBuiltInHook(runtime, builtIn, sample)]);
    if (testRuns.length === 0) {
      const names = [...userHooks, ...builtInHooks].map((hook) => hook.name);
      const reasons = errors.length > 0 ? errors.join('\n') : `Choose from: ${names.join(', ')}.`;
      throw new HcomError(`no hook named '${name}' is active here.${formatSuggestion(name, names)}\n${reasons}`);
    }

    let exitCode = 0;
    for (const [label, run] of testRuns) {
      const startedAt = performance.now();
      const { result, text, isMatch = true } = await run();
      const elapsed = Math.round(performance.now() - startedAt);
      writeStdout(`${label}: ${result} in ${elapsed} ms${text && `: ${toSingleLine(text, 1000)}`}\n`);
      if (!isMatch) writeStdout('  Its matcher excludes the sample tool, so an agent would not have run it.\n');
      if (result === 'failed') exitCode = 1;
    }
    return exitCode;
  },
};
