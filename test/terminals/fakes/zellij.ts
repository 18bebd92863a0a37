import { dirname } from 'node:path';
import { FakeCli } from './server.ts';

/** The actions of Zellij 0.44.1, as its documentation and source describe them. */
export class FakeZellij extends FakeCli {
  tabCount = 0;

  parseCommandLine([flag, _session, action, ...remainingArgs]) {
    return flag === '--session' && action === 'action' ? remainingArgs : [];
  }

  commands = {
    'list-panes': {
      flags: ['json'],
      run: async () => {
        // Plugins count from 0 too.
        const tabBar = { id: 0, is_plugin: true, title: 'tab-bar', tab_id: 0, terminal_command: null };
        return JSON.stringify([tabBar, ...(await this.listLivePanes()).map((pane) => this.describePane(pane))]);
      },
    },
    'list-clients': {
      flags: [],
      run: () => `CLIENT_ID ZELLIJ_PANE_ID RUNNING_COMMAND\n1         terminal_${this.focused.id}     N/A\n`,
    },
    'new-pane': {
      flags: ['near-current-pane', 'direction=', 'name=', 'close-on-exit'],
      run: async (flags, { positionals, env }) => {
        const target = flags['near-current-pane'] ? await this.find(env.ZELLIJ_PANE_ID) : this.focused;
        const pane = await this.spawn(positionals, target.tab, flags.name);
        await this.ptys.split(target.pty, pane.pty, flags.direction);
        return `terminal_${pane.id}\n`;
      },
    },
    'new-tab': {
      flags: ['name=', 'close-on-exit'],
      run: async (_flags, { positionals }) => `${(await this.spawn(positionals, this.tabCount++)).tab}\n`,
    },
    'focus-pane-id': {
      flags: [],
      run: async (_flags, { positionals: [id] }) => {
        const pane = await this.find(id);
        if (!pane) throw new Error(`Pane with id ${id} not found`);
        if (pane === this.focused) throw new Error(`Pane Terminal(${pane.id}) is already focused`);
        this.focused = pane;
      },
    },
    'close-pane': this.createPaneHandler((pane) => this.ptys.close(pane.pty)),
    'rename-pane': this.createPaneHandler((pane, [name]) => (pane.name = name)),
    'undo-rename-pane': this.createPaneHandler((pane) => (pane.name = undefined)),
    paste: this.createPaneHandler((pane, [text]) => this.ptys.write(pane.pty, text, { isPaste: true })),
    write: this.createPaneHandler((pane, bytes) => this.ptys.write(pane.pty, Buffer.from(bytes.map(Number)))),
    'dump-screen': {
      flags: ['pane-id=', 'ansi', 'full'],
      run: async (flags) => {
        const pane = await this.find(flags['pane-id']);
        const options = { history: flags.full ? 2000 : 0, flags: flags.ansi ? ['-J', '-e'] : ['-J'] };
        const lines = pane ? await this.ptys.captureRows(pane.pty, options) : [];
        // Wrapped rows are joined, and rows that were never written are left out.
        return `${lines.join('\n').trimEnd()}\n`;
      },
    },
  };

  /** An action on a missing pane succeeds and does nothing. */
  createPaneHandler(action) {
    return {
      flags: ['pane-id='],
      run: async (flags, { positionals }) => {
        const pane = await this.find(flags['pane-id']);
        if (pane) await action(pane, positionals);
      },
    };
  }

  async find(id) {
    return (await this.listLivePanes()).find((pane) => String(pane.id) === id.replace('terminal_', ''));
  }

  /** The pane gets the server's environment and takes focus. A command's pane is held when the command ends. */
  async spawn(argv, tab, name) {
    const pane = { id: this.panes.length, tab, name, command: argv.length > 0 ? argv.join(' ') : null };
    this.panes.push(pane);
    this.focused = pane;
    const paneEnv = { ZELLIJ: 0, ZELLIJ_SESSION_NAME: 'test', ZELLIJ_PANE_ID: pane.id };
    const env = { ...paneEnv, ZELLIJ_SOCKET_DIR: dirname(dirname(this.socketPath)) };
    pane.pty = await this.ptys.open(pane.command ? argv : [this.ptys.env.SHELL], env, { isKept: !!pane.command });
    return pane;
  }

  describePane(pane) {
    const isDead = pane.pane_dead === '1';
    return {
      ...{ id: pane.id, is_plugin: false, is_focused: pane === this.focused, title: pane.name ?? pane.pane_title },
      ...{ is_fullscreen: false, is_floating: false, is_suppressed: false, exited: isDead, is_held: isDead },
      ...{ pane_content_columns: +pane.pane_width, pane_content_rows: +pane.pane_height },
      ...{ terminal_command: pane.command, tab_id: pane.tab },
    };
  }
}
