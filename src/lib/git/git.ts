import { getErrorCode, HcomError } from '../errors.ts';
import { runProcess } from '../process/run-process.ts';

/** A checkout of a large repository takes minutes. */
const timeoutMinutes = 10;

/** Runs git in `directory` and returns its stdout. Throws an `HcomError` on failure. */
export async function runGit(directory: string, ...args: string[]): Promise<string> {
  // On SIGTERM git removes its lock files and a partial checkout.
  const options = { timeoutMs: timeoutMinutes * 60_000, killSignal: 'SIGTERM' } as const;
  const result = await runProcess('git', ['-C', directory, ...args], options).catch((error: unknown) => {
    throw getErrorCode(error) === 'ENOENT' ? new HcomError("cannot find 'git' on PATH. Install it.") : error;
  });
  if (result.exitCode === 0) return result.stdout;
  if (result.isTimedOut) {
    const advice = "Run it manually to see what it waits for, such as one of the repository's hooks.";
    throw new HcomError(`git ${args.join(' ')} timed out after ${timeoutMinutes} minutes in ${directory}. ${advice}`);
  }
  const reason = result.stderr.trim() || `it ended with ${result.signal ?? `code ${result.exitCode}`}`;
  if (reason.includes('not a git repository')) {
    throw new HcomError(`${directory} is not a git repository. Run this in one, or make one with: git init`);
  }
  throw new HcomError(`git ${args[0]} failed in ${directory}: ${reason}`);
}

/** Runs git in `directory` and returns whether it succeeded. */
export function tryRunGit(directory: string, ...args: string[]): Promise<boolean> {
  return runGit(directory, ...args).then(
    () => true,
    () => false,
  );
}
