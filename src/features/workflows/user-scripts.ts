import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { delimiter, dirname, extname, join, parse } from 'node:path';
import { isatty } from 'node:tty';
import type { CallerProcess } from '../../core/agents/caller.ts';
import type { Paths } from '../../core/runtime/paths.ts';
import { isStateExposed } from '../../core/runtime/trust.ts';
import { isFile, listFileApprovals, listFilesRecursively } from '../../core/runtime/trust-approvals.ts';
import { HcomError } from '../../lib/errors.ts';
import { readText } from '../../lib/fs/files.ts';
import { toSingleLine } from '../../lib/text/format.ts';

export interface UserScript {
  /** The lowercase file name without its extension. */
  readonly name: string;
  readonly path: string;
  readonly interpreter: string;
}

const interpreters: Readonly<Record<string, string>> = { '.py': 'python3', '.sh': 'bash' };

export function getScriptsDirectory(paths: Paths): string {
  return join(paths.state, 'scripts');
}

/** Sorted by file name. Files that start with `_` or `.` are shared helpers, and are not listed. */
export function listUserScripts(paths: Paths): UserScript[] {
  const directory = getScriptsDirectory(paths);
  const files = existsSync(directory) ? readdirSync(directory).sort() : [];
  return files.flatMap((file) => {
    const interpreter = interpreters[extname(file).toLowerCase()];
    const path = join(directory, file);
    if (!interpreter || /^[_.]/.test(file) || !isFile(path)) return [];
    return { name: parse(file).name.toLowerCase(), path, interpreter };
  });
}

/** Reads the first line of the script's leading comment or docstring. */
export function readScriptSummary({ path }: UserScript): string {
  const header = (readText(path) ?? '').slice(0, 2000).replace(/^#(!| *(-\*-|shellcheck )).*$/gm, '');
  const line = /^\s*(?:#[#\s]*|"""\s*|'''\s*)(.*)/.exec(header)?.[1] ?? '';
  return toSingleLine(line.replace(/("""|''').*/, ''), 80);
}

/** Any untrusted file in the scripts directory blocks every script, since a script can load its siblings. */
export function listUntrustedScriptFiles(paths: Paths): string[] {
  if (!isStateExposed(paths)) return [];
  return listFileApprovals(paths, listFilesRecursively(getScriptsDirectory(paths))).map(({ title }) => title);
}

/** Runs `script` with inherited stdio, and returns its exit code. */
export async function runUserScript(
  paths: Paths,
  script: UserScript,
  args: string[],
  origin: CallerProcess,
): Promise<number> {
  assertRunnable(paths, script);
  const env = {
    ...origin.env,
    HCOM_DIR: paths.state,
    PATH: [dirname(paths.shim), origin.env.PATH].filter(Boolean).join(delimiter),
    // A `__pycache__` in the scripts directory would count as untrusted files.
    ...(isStateExposed(paths) && { PYTHONDONTWRITEBYTECODE: '1' }),
  };
  const { execa } = await import('../../lib/process/execa.ts');
  // Install the handlers before spawning, or an early signal would terminate only this process.
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  // A TTY already sends SIGINT to the script, and a second one would interrupt its cleanup.
  process.on('SIGINT', () => [0, 1, 2].some(isatty) || child.kill('SIGINT'));
  const child = execa(script.interpreter, [script.path, ...args], {
    env,
    stdio: 'inherit',
    forceKillAfterDelay: false,
  });
  const { exitCode, signal, code } = await child;
  if (exitCode !== undefined) return exitCode;
  if (signal) return 128 + constants.signals[signal];
  throw new HcomError(`cannot run ${script.interpreter} (${code}), which ${script.path} needs. Install it.`);
}

function assertRunnable(paths: Paths, { path, interpreter }: UserScript): void {
  const untrusted = listUntrustedScriptFiles(paths);
  if (untrusted.length > 0) {
    const subject = untrusted.includes(path) ? path : `${toSingleLine(untrusted[0] ?? '', 500)}, which it could load,`;
    throw new HcomError(
      `the script was not run: ${subject} is not trusted in its current version. See: hcom hooks trust --dry-run`,
    );
  }
  if (interpreter === 'bash' && /^\uFEFF|^.*\r\n/.test(readFileSync(path, 'utf8'))) {
    throw new HcomError(
      `${path} has a byte order mark or CRLF line endings, which bash reads as part of its commands. ` +
        'Save it as plain UTF-8 with LF line endings.',
    );
  }
}
