import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Backoff } from '../src/lib/async/backoff.ts';
import { waitUntil } from '../src/lib/async/wait-until.ts';
import type { PaneLaunch } from './driver.ts';
import { findBash, resolveBundledFile } from './programs.ts';
import { replaceControlCharacters } from './text.ts';
import type { Program, TerminalContext } from './types.ts';

const startTimeoutMs = 15_000;
const exportableNamePattern = /^(?!(BASH\w*|SHELLOPTS|E?UID|PPID|GROUPS|IFS|RANDOM|SECONDS|LINENO)$)[A-Za-z_]\w*$/;

/** Terminal-specific variable names: `dropped` from the program's `env`, `kept` from the new pane's environment. */
export interface TerminalVariables {
  readonly dropped: readonly string[];
  readonly kept: readonly string[];
}

export function createToken(): string {
  return randomBytes(6).toString('hex');
}

/** Returns a setup argument that expands to the new pane's variable `name`. Real arguments cannot contain NUL. */
export function referencePaneVariable(name: string): string {
  return `\0${name}`;
}

/** The owner-only file that passes a program to `launcher.sh`, and the `.pid` file to which the launcher writes. */
export class LaunchFile implements PaneLaunch {
  readonly token = createToken();
  readonly title: string;
  readonly directory: string;
  readonly #path: string;
  readonly #records: readonly string[];
  readonly #argv: readonly string[];

  constructor(program: Program, variables: TerminalVariables, { env, runDirectory }: TerminalContext) {
    if (!statSync(program.directory, { throwIfNoEntry: false })?.isDirectory()) {
      throw new Error(`${program.directory} is not a directory. Create it, or choose another.`);
    }
    mkdirSync(runDirectory, { recursive: true, mode: 0o700 });
    this.title = replaceControlCharacters(program.title);
    this.directory = program.directory;
    this.#path = join(runDirectory, `launch-${this.token}`);
    this.#records = buildRecords(program, variables.dropped);
    this.#argv = [findBash(env), '-p', resolveBundledFile('launcher.sh'), this.#path, ...variables.kept];
  }

  prepareCommand(setup: readonly string[] = []): string[] {
    const records = [
      ...this.#records,
      ...setup.map((word) => (word.startsWith('\0') ? `v${word.slice(1)}` : `s${word}`)),
    ];
    writeFileSync(this.#path, records.map((record) => `${record}\0`).join(''), { mode: 0o600 });
    return [...this.#argv];
  }

  /** Makes the launcher report its pid. Must be called before the launcher can start. */
  createPidFile(): void {
    writeFileSync(`${this.#path}.pid`, '', { mode: 0o600 });
  }

  async waitForPid(): Promise<number> {
    const readPid = (): number | undefined => {
      const pidText = readFileSync(`${this.#path}.pid`, 'utf8');
      return pidText.endsWith('\n') ? Number(pidText) : undefined;
    };
    const interval = new Backoff({ initialMs: 1, maxMs: 25, factor: 1.1 });
    const pid = await waitUntil(readPid, { timeoutMs: startTimeoutMs, interval });
    if (pid) return pid;
    throw new Error(`The terminal opened a pane but the program did not start within ${startTimeoutMs / 1000} s.`);
  }

  /** The launch file may contain secrets. A launcher that starts after this call exits without running the program. */
  deleteFiles(): void {
    for (const path of [this.#path, `${this.#path}.pid`]) rmSync(path, { force: true });
  }
}

function buildRecords({ argv, directory, env }: Program, dropped: readonly string[]): string[] {
  const exported: string[] = [];
  const unexportable: string[] = [];
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined || name === 'PWD' || dropped.includes(name)) continue;
    (exportableNamePattern.test(name) ? exported : unexportable).push(`${name}=${value}`);
  }
  const command = unexportable.length > 0 ? ['/usr/bin/env', '--', ...unexportable, ...argv] : argv;
  const records = [`d${directory}`, ...exported.map((entry) => `e${entry}`), ...command.map((word) => `a${word}`)];
  if (records.some((record) => record.includes('\0'))) {
    throw new Error('An argument or environment variable contains a NUL byte, which exec cannot pass. Remove it.');
  }
  return records;
}
