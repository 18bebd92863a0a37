import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { waitUntil } from './wait-until.ts';

type CheckedRunOptions = Parameters<TestEnvironment['start']>[1] & { expectedCodes?: number[] };

export const packageRoot = join(import.meta.dirname, '../..');

/** The exit codes of a launch that does not wait for readiness: 0 if its agents are already ready, otherwise 2. */
export const unawaitedLaunchCodes = [0, 2];

/** A temporary home, state directory, project and tmux server, with no inherited environment variables. */
export class TestEnvironment {
  // Not the system's temporary directory, which sandboxes leave writable.
  root = realpathSync(mkdtempSync('/var/tmp/hcom-'));
  home = this.createDirectory('home');
  project = this.createDirectory('project');
  /** First on `PATH`. */
  bin = this.createDirectory('bin');
  state = join(this.home, '.hcom');
  tmuxSocket = join(this.root, 'tmux.sock');
  env: Record<string, string> = {
    HOME: this.home,
    HCOM_DIR: this.state,
    TMPDIR: this.createDirectory('tmp'),
    TMUX_TMPDIR: this.createDirectory('tmp'),
    PATH: [
      this.bin,
      join(packageRoot, 'bin'),
      dirname(process.execPath),
      '/usr/local/bin',
      '/opt/homebrew/bin',
      '/usr/bin',
      '/bin',
    ].join(':'),
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
  };
  #cleanups: (() => unknown)[] = [];

  createDirectory(name: string) {
    const path = join(this.root, name);
    mkdirSync(path, { recursive: true });
    return path;
  }

  /** Spawns `argv`; `done` resolves to its exit code and output. `close` kills the process. */
  start(argv: string[], { env = {}, input = '' as string | Buffer, cwd = this.project } = {}) {
    const child = spawn(argv[0], argv.slice(1), { cwd, env: { ...this.env, ...env } });
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    child.stdin.on('error', () => {}).end(input);
    this.onClose(() => child.kill('SIGKILL'));
    return { child, output, done: once(child, 'close').then(([code]) => ({ code, ...output })) };
  }

  /** Runs `hcom ARGS`, and returns its exit code and output for the test to check. */
  run(args: string[], options = {}) {
    return this.start([join(packageRoot, 'bin/hcom'), ...args], options).done;
  }

  /** Like `run`, but throws unless the exit code is one of `expectedCodes`. */
  async runChecked(args: string[], { expectedCodes = [0], ...options }: CheckedRunOptions = {}) {
    const result = await this.run(args, options);
    if (!expectedCodes.includes(result.code)) throw createExitError(args, result);
    return result;
  }

  /** Runs `hcom ARGS`, and returns its stdout. Throws unless it exits with 0. */
  async hcom(...args: string[]) {
    return (await this.runChecked(args)).stdout;
  }

  async tmux(...args: string[]) {
    const options = { env: this.env, cwd: this.project };
    return (await promisify(execFile)('tmux', ['-u', '-S', this.tmuxSocket, '-f', '/dev/null', ...args], options))
      .stdout;
  }

  /** Starts the private tmux server, and sets `TMUX` and `TMUX_PANE` as if later commands ran in its first pane. */
  async enterTmux({ width = 200, height = 50 } = {}) {
    const size = ['-x', String(width), '-y', String(height)];
    const created = await this.tmux('new-session', '-dP', ...size, '-F', '#{pid} #{pane_id}', 'bash', '--norc');
    const [pid, pane] = created.trim().split(' ');
    Object.assign(this.env, { TMUX: `${this.tmuxSocket},${pid},0`, TMUX_PANE: pane });
  }

  onClose(cleanup: () => unknown) {
    this.#cleanups.push(cleanup);
  }

  async close() {
    for (const cleanup of this.#cleanups.reverse()) await cleanup();
    await this.#stopHcom();
    if (existsSync(this.tmuxSocket)) await this.tmux('kill-server').catch(() => {});
    // Retry, because programs in the panes keep writing briefly after SIGHUP.
    await waitUntil(() =>
      rm(this.root, { recursive: true, force: true }).then(
        () => true,
        () => false,
      ),
    );
  }

  /** Starts the daemon unless it is running, and returns its pid. */
  async getDaemonPid(): Promise<number> {
    return Number(/pid (\d+)/.exec(await this.hcom('hub', 'start'))?.[1]);
  }

  /** Registers an agent that reads its messages with `listen`, and returns `name`. */
  async join(name: string, ...options: string[]) {
    await this.hcom('start', '--as', name, ...options);
    return name;
  }

  /** The rows of `hcom list --json`. */
  async listAgents() {
    return JSON.parse(await this.hcom('list', '--json'));
  }

  /** One agent's row of `hcom list --json`. */
  async findAgent(name: string) {
    return (await this.listAgents()).find((row) => row.base_name === name);
  }

  /** The events that `hcom events --full FILTERS` prints. */
  async listEvents(...filters: string[]) {
    return parseJsonLines(await this.hcom('events', '--full', '--last', '10000', ...filters));
  }

  /** Returns the unread messages of the agent `name`, and marks them read. Throws if `listen` fails. */
  async readMessages(name: string) {
    const args = ['listen', '0', '--json', '--name', name];
    const result = await this.run(args);
    // `listen` exits with 1 both when there is no message and on an error.
    const hasTimedOut = result.code === 1 && result.stdout === '' && !result.stderr.includes('Error');
    if (result.code !== 0 && !hasTimedOut) throw createExitError(args, result);
    return parseJsonLines(result.stdout);
  }

  /** Ignores the exit codes, because a test may leave no agents, an invalid config or a damaged database. */
  async #stopHcom() {
    if (!existsSync(join(this.home, '.hcom/run'))) return;
    await this.run(['kill', 'all']);
    await this.run(['hub', 'stop']);
  }
}

/** Creates an environment that closes when the current test finishes. */
export function createTestEnvironment() {
  const environment = new TestEnvironment();
  onTestFinished(() => environment.close());
  return environment;
}

function createExitError(args: string[], { code, stdout, stderr }) {
  return new Error(`hcom ${args.join(' ')} exited ${code}\n${stdout}${stderr}`);
}

export function parseJsonLines(text: string) {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
