import { execFile } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';

const fields = 'pane_pid pane_dead pane_tty cursor_x cursor_y cursor_flag pane_width pane_height pane_title'.split(' ');
const noBanner = [';', 'set', '-gq', 'remain-on-exit-format', ''];
let generation = 0;

/** Real ptys with screen buffers for a fake terminal, provided by a private tmux server that runs under `name`. */
export class Ptys {
  #run;
  #count = 0;

  constructor(environment, name, env) {
    const directory = environment.createDirectory(`${name}-${generation++}`);
    symlinkSync(which.sync('tmux', { path: environment.env.PATH }), join(directory, name));
    this.env = env;
    this.#run = async (args, input = '') => {
      const argv = ['-u', '-S', join(directory, 'ptys'), '-f', '/dev/null', ...args];
      const call = promisify(execFile)(join(directory, name), argv, { env: environment.env, maxBuffer: Infinity });
      call.child.stdin.on('error', () => {}).end(input);
      return (await call).stdout;
    };
  }

  /** Returns the new pty's key. With `isKept`, its screen remains after the program exits. */
  async open(argv, env, { isKept = false } = {}) {
    const key = `pty${this.#count++}`;
    const variables = Object.entries({ ...this.env, TERM: 'xterm-256color', ...env }).map((entry) => entry.join('='));
    const create = ['new-session', '-d', '-s', key, '-x', '200', '-y', '50', 'env', '-i', ...variables, ...argv];
    await this.#run([
      ...create,
      ';',
      'set',
      '-w',
      '-t',
      `=${key}:`,
      'remain-on-exit',
      isKept ? 'on' : 'off',
      ...noBanner,
    ]);
    return key;
  }

  /** Returns the tmux `fields` of each existing pty, by key. */
  async list() {
    const format = ['session_name', ...fields].map((field) => `#{${field}}`).join('\t');
    const rows = (await this.#run(['list-panes', '-a', '-F', format])).trimEnd().split('\n');
    const toRecord = (values) => Object.fromEntries(fields.map((field, index) => [field, values[index]]));
    return new Map(rows.map((row) => row.split('\t')).map(([key, ...values]) => [key, toRecord(values)]));
  }

  /** Resizes both ptys to half the size of `key`. */
  async split(key, newKey, direction) {
    const { pane_width, pane_height } = (await this.list()).get(key);
    const halve = (size, isSplit) => String(isSplit ? Math.floor((size - 1) / 2) : size);
    const size = ['-x', halve(pane_width, direction === 'right'), '-y', halve(pane_height, direction === 'down')];
    for (const ptyKey of [key, newKey]) await this.#run(['resize-window', '-t', `=${ptyKey}:`, ...size]);
  }

  async captureRows(key, { history = 0, flags = [] } = {}) {
    const text = await this.#run(['capture-pane', '-p', ...flags, '-S', String(-history), '-t', `=${key}:`]);
    return text.slice(0, -1).split('\n');
  }

  /** A paste is bracketed if the program enabled bracketed paste, and is not sanitized. */
  write(key, text, { isPaste = false } = {}) {
    const paste = ['paste-buffer', isPaste ? '-drp' : '-dr', '-b', key, '-t', `=${key}:`];
    return this.#run(['load-buffer', '-b', key, '-', ';', ...paste], text);
  }

  close(key) {
    return this.#run(['kill-session', '-t', `=${key}`]);
  }

  stop() {
    return this.#run(['kill-server']);
  }
}
