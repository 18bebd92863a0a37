import { execFile } from 'node:child_process';
import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { TestEnvironment } from '../support/test-environment.ts';
import { waitUntil } from '../support/wait-until.ts';

/** Installed by `.ci/install.d/dashboard.sh`. */
export const currentTmuxPath = process.env.HCOM_TEST_TMUX ?? '/opt/hcom-test-tmux/bin/tmux';

/** tmux treats keys that arrive together as a paste or an escape sequence, which can happen to any keys under load. */
export const keyTimingConfig = 'set -s escape-time 0\nset -g assume-paste-time 0';

export function useCurrentTmux(environment: TestEnvironment) {
  if (!existsSync(currentTmuxPath))
    throw new Error(`No ${currentTmuxPath}. Run .ci/install.d/dashboard.sh or set HCOM_TEST_TMUX.`);
  symlinkSync(currentTmuxPath, join(environment.bin, 'tmux'));
}

/** A simulated user terminal, backed by a second tmux server: it sends real keys and captures the drawn screen. */
export class AttachedTmuxClient {
  static #count = 0;
  #environment: TestEnvironment;
  socket: string;

  constructor(environment: TestEnvironment) {
    this.#environment = environment;
    this.socket = join(environment.root, `client-${AttachedTmuxClient.#count++}.sock`);
    environment.onClose(() => this.runTmux('kill-server').catch(() => {}));
  }

  /** Runs `argv` with `environment.env`, without the `TMUX` and `TMUX_PANE` variables. */
  static async start(environment: TestEnvironment, argv: string[], { width = 160, height = 45, env = {} } = {}) {
    const client = new AttachedTmuxClient(environment);
    const { TMUX, TMUX_PANE, ...inheritedEnv } = environment.env;
    const variables = Object.entries({ ...inheritedEnv, TERM: 'tmux-256color', ...env }).map((pair) => pair.join('='));
    const size = ['-x', String(width), '-y', String(height)];
    await client.runTmux(
      ...'start ; set -g status off ; new -d'.split(' '),
      ...size,
      'env',
      '-i',
      ...variables,
      ...argv,
    );
    return client;
  }

  /** Attaches to the environment's tmux server after loading the plugin with the line that `hcom tmux` prints. */
  static async startWithPlugin(environment: TestEnvironment, { settings = '', width = 160, height = 45 } = {}) {
    await environment.enterTmux({ width, height: height - 1 });
    const config = join(environment.home, '.tmux.conf');
    writeFileSync(config, `${keyTimingConfig}\n${settings}\n${await environment.hcom('tmux')}`);
    await environment.tmux('source', config);
    const client = await AttachedTmuxClient.start(environment, ['tmux', '-u', '-S', environment.tmuxSocket, 'attach'], {
      width,
      height,
    });
    await waitUntil(
      async () => (await environment.tmux('list-clients')) && environment.tmux('show', '-gqv', '@hcom-idle'),
    );
    return client;
  }

  async runTmux(...args: string[]) {
    const { TMUX, TMUX_PANE, ...env } = this.#environment.env;
    const options = { env, cwd: this.#environment.project };
    return (await promisify(execFile)('tmux', ['-u', '-S', this.socket, '-f', '/dev/null', ...args], options)).stdout;
  }

  captureScreen(...flags: string[]) {
    return this.runTmux('capture-pane', '-p', ...flags);
  }

  async expandFormat(format: string) {
    return (await this.runTmux('display', '-p', format)).trim();
  }

  pressKeys(...keys: string[]) {
    return this.runTmux('send-keys', ...keys);
  }

  typeText(text: string) {
    return this.runTmux('send-keys', '-l', '--', text.replace(/;$/, '\\;'));
  }

  pasteText(text: string) {
    return this.runTmux('set-buffer', '--', text, ';', 'paste-buffer', '-dp');
  }

  resize(width: number, height: number) {
    return this.runTmux('resize-window', '-x', String(width), '-y', String(height));
  }

  /** Waits until the screen matches all `patterns`, and returns the screen. */
  waitForScreenText(...patterns: (string | RegExp)[]) {
    return this.#waitFor((screen) => patterns.every((pattern) => matchesPattern(screen, pattern)));
  }

  waitForTextGone(pattern: string | RegExp) {
    return this.#waitFor((screen) => !matchesPattern(screen, pattern));
  }

  /** A popup keeps receiving keys after its last frame, until its border disappears. */
  waitForPopupClosed() {
    return this.waitForTextGone('┌');
  }

  #waitFor(predicate: (screen: string) => boolean) {
    const probe = () => this.captureScreen().then((screen) => predicate(screen) && screen);
    return waitUntil(probe, { timeout: 20_000, describe: () => this.captureScreen() });
  }
}

function matchesPattern(screen: string, pattern: string | RegExp) {
  return typeof pattern === 'string' ? screen.includes(pattern) : pattern.test(screen);
}
