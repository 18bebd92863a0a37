import { FakeCli } from './server.ts';

/** WezTerm's `cli`, as its documentation and source describe it. */
export class FakeWezterm extends FakeCli {
  tabs = [];

  parseCommandLine([cli, flag, ...remainingArgs]) {
    return cli === 'cli' && flag === '--no-auto-start' ? remainingArgs : [];
  }

  commands = {
    list: {
      flags: ['format='],
      run: async () => JSON.stringify((await this.listLivePanes()).map((pane) => this.describePane(pane))),
    },
    'list-clients': {
      flags: ['format='],
      run: () => JSON.stringify([{ username: 'test', workspace: 'default', focused_pane_id: this.focused.id }]),
    },
    spawn: {
      flags: ['pane-id=', 'new-window', 'cwd='],
      run: async (flags, { positionals, env }) => {
        const window = flags['new-window'] ? this.tabs.length : (await this.find(flags)).tab.window;
        return `${(await this.spawn(positionals, env, this.createTab(window))).id}\n`;
      },
    },
    'split-pane': {
      flags: ['pane-id=', 'right', 'bottom', 'percent=', 'cwd='],
      run: async (flags, { positionals, env }) => {
        const target = await this.find(flags, (id) => `pane_id ${id} invalid`);
        const pane = await this.spawn(positionals, env, target.tab);
        // The split fails if the program has already exited.
        await this.ptys.split(target.pty, pane.pty, flags.right ? 'right' : 'down').catch(() => {});
        return `${pane.id}\n`;
      },
    },
    'activate-pane': this.createPaneHandler([], (pane) => (this.focused = pane)),
    'kill-pane': this.createPaneHandler([], (pane) => this.ptys.close(pane.pty)),
    'set-tab-title': this.createPaneHandler([], (pane, _flags, { positionals }) => (pane.tab.title = positionals[0])),
    'send-text': this.createPaneHandler(['no-paste'], (pane, flags, { input }) =>
      this.ptys.write(pane.pty, input, { isPaste: !flags['no-paste'] }),
    ),
    'get-text': {
      flags: ['pane-id=', 'escapes', 'start-line='],
      run: async (flags) => {
        const options = { history: -(flags['start-line'] ?? 0), flags: flags.escapes ? ['-e'] : [] };
        const rows = await this.ptys.captureRows((await this.find(flags)).pty, options);
        return flags.escapes ? `${rows.join('\r\n')}\r\n\x1b(B\x1b[0m\n` : `${rows.join('\n')}\n`;
      },
    },
  };

  createPaneHandler(flags, action) {
    return {
      flags: ['pane-id=', ...flags],
      run: async (values, call) => void (await action(await this.find(values), values, call)),
    };
  }

  async find({ 'pane-id': id }, formatError = (missing) => `no such pane ${missing}`) {
    const pane = (await this.listLivePanes()).find((candidate) => String(candidate.id) === id);
    if (!pane) throw new Error(`ERROR wezterm > ${formatError(id)}; terminating`);
    return pane;
  }

  createTab(window) {
    this.tabs.push({ id: this.tabs.length, window, title: '' });
    return this.tabs.at(-1);
  }

  /** The pane gets the client's whole environment, and takes focus. */
  async spawn(argv, env, tab) {
    const pane = { id: this.panes.length, tab };
    this.panes.push(pane);
    this.focused = pane;
    const paneEnv = { WEZTERM_PANE: pane.id, WEZTERM_UNIX_SOCKET: this.socketPath, TERM_PROGRAM: 'WezTerm' };
    pane.pty = await this.ptys.open(argv, { ...env, ...paneEnv });
    return pane;
  }

  describePane(pane) {
    return {
      ...{ window_id: pane.tab.window, tab_id: pane.tab.id, pane_id: pane.id, workspace: 'default' },
      size: { rows: +pane.pane_height, cols: +pane.pane_width, pixel_width: 0, pixel_height: 0, dpi: 96 },
      ...{ title: pane.pane_title, cwd: '', cursor_x: +pane.cursor_x, cursor_y: +pane.cursor_y },
      ...{ cursor_shape: 'Default', cursor_visibility: pane.cursor_flag === '1' ? 'Visible' : 'Hidden' },
      ...{ left_col: 0, top_row: 0, tab_title: pane.tab.title, window_title: '' },
      ...{ is_active: pane === this.focused, is_zoomed: false, tty_name: pane.pane_tty },
    };
  }
}
