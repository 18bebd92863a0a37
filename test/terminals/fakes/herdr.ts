import { randomUUID } from 'node:crypto';
import { FakeTerminal } from './server.ts';

const ok = { type: 'ok' };

/** herdr's socket API at protocol 20, as its documentation, schema and source describe it. */
export class FakeHerdr extends FakeTerminal {
  replies = [];
  #idCounters = {};

  async handleRequest({ id, method, params }, bytes) {
    const reply = await this.dispatch(method, params, bytes).then(
      (result) => ({ id, result }),
      ({ code = 'internal_error', message }) => ({ id, error: { code, message } }),
    );
    this.replies.push(reply);
    return reply;
  }

  async dispatch(method, params, bytes) {
    if (bytes > 1024 * 1024 || !this.methods[method]) throw { code: 'invalid_request', message: 'invalid request' };
    return this.methods[method](params);
  }

  methods = {
    ping: () => ({ type: 'pong', version: '0.8.2', protocol: 20 }),
    'notification.show': () => ({ type: 'notification_show', shown: true, reason: 'shown' }),
    'workspace.create': async ({ focus }) => {
      const workspace_id = this.allocateId('w');
      const root_pane = this.describePane(await this.spawn([this.ptys.env.SHELL], workspace_id, focus));
      const shared = { workspace_id, number: 1, label: '', focused: !!focus, pane_count: 1, agent_status: 'unknown' };
      const workspace = { ...shared, tab_count: 1, active_tab_id: root_pane.tab_id };
      return { type: 'workspace_created', root_pane, tab: { ...shared, tab_id: root_pane.tab_id }, workspace };
    },
    'layout.apply': async ({ workspace_id, tab_id, root, focus }) => {
      if (tab_id) throw new Error('This would have replaced a tab.');
      const workspace = workspace_id ?? this.focused.workspace_id;
      if (!this.panes.some((pane) => pane.workspace_id === workspace)) {
        throw { code: 'workspace_not_found', message: `workspace ${workspace} not found` };
      }
      const pane = Object.assign(await this.spawn(root.command, workspace, focus, root.env), { label: root.label });
      const layout = { workspace_id: workspace, tab_id: pane.tab_id, zoomed: false, focused_pane_id: pane.pane_id };
      return { type: 'layout_apply', layout: { ...layout, root: { type: 'pane', pane_id: pane.pane_id } } };
    },
    'pane.list': async () => ({
      type: 'pane_list',
      panes: (await this.listLivePanes()).map((pane) => this.describePane(pane)),
    }),
    'pane.get': this.createPaneHandler((pane) => this.getPaneInfo(pane)),
    'pane.focus': this.createPaneHandler((pane) => {
      this.focused = pane;
      return this.getPaneInfo(pane);
    }),
    'pane.rename': this.createPaneHandler((pane, { label }) => this.getPaneInfo(Object.assign(pane, { label }))),
    'pane.layout': this.createPaneHandler(async (pane) => ({
      type: 'pane_layout',
      layout: await this.getLayout(pane),
    })),
    'pane.move': this.createPaneHandler((pane, params) => this.move(pane, params)),
    'pane.close': this.createOkHandler((pane) => this.ptys.close(pane.pty)),
    'pane.send_text': this.createOkHandler((pane, { text }) => this.ptys.write(pane.pty, text)),
    'pane.send_input': this.createOkHandler((pane, { text }) => this.ptys.write(pane.pty, text, { isPaste: true })),
    'pane.report_agent': this.createOkHandler((pane, { state }) => (pane.state = state)),
    'pane.release_agent': this.createOkHandler((pane) => (pane.state = undefined)),
    'pane.report_metadata': this.createOkHandler((pane, { display_agent }) => (pane.display_agent = display_agent)),
    'pane.read': this.createPaneHandler(
      async ({ pty, pane_id, workspace_id, tab_id }, { source, format, lines = 80 }) => {
        const options = { history: source === 'visible' ? 0 : 1000, flags: format === 'ansi' ? ['-e'] : [] };
        const rows = (await this.ptys.captureRows(pty, options)).slice(
          source === 'visible' ? 0 : -Math.min(lines, 1000),
        );
        const text = `${rows.join('\r\n').trimEnd()}\r\n`;
        return {
          type: 'pane_read',
          read: { pane_id, workspace_id, tab_id, source, format, text, revision: 0, truncated: false },
        };
      },
    ),
  };

  /** `pane_id` defaults to the focused pane. A moved pane also matches its previous ids. */
  createPaneHandler(action) {
    return async (params) => {
      const id = params.pane_id ?? this.focused.pane_id;
      const pane = (await this.listLivePanes()).find(({ ids }) => ids.includes(id));
      if (!pane) throw { code: 'pane_not_found', message: `pane ${id} not found` };
      return action(pane, params);
    };
  }

  createOkHandler(action) {
    return this.createPaneHandler(async (pane, params) => {
      await action(pane, params);
      return ok;
    });
  }

  /** Ids are base 36: A follows 9. */
  allocateId(prefix) {
    this.#idCounters[prefix] = (this.#idCounters[prefix] ?? 0) + 1;
    return prefix + this.#idCounters[prefix].toString(36).toUpperCase();
  }

  assignToTab(pane, workspace_id, tab_id = this.allocateId(`${workspace_id}:t`)) {
    const pane_id = pane.workspace_id === workspace_id ? pane.pane_id : this.allocateId(`${workspace_id}:p`);
    return Object.assign(pane, { workspace_id, tab_id, pane_id, ids: [...pane.ids, pane_id] });
  }

  async spawn(argv, workspace, focus, env = {}) {
    const pane = this.assignToTab({ ids: [], terminal_id: `term_${randomUUID()}` }, workspace);
    this.panes.push(pane);
    if (focus || !this.focused) this.focused = pane;
    const ids = { HERDR_WORKSPACE_ID: workspace, HERDR_TAB_ID: pane.tab_id, HERDR_PANE_ID: pane.pane_id };
    pane.pty = await this.ptys.open(argv, { ...env, HERDR_ENV: 1, HERDR_SOCKET_PATH: this.socketPath, ...ids });
    return pane;
  }

  async move(pane, { destination }) {
    const previous = {
      previous_pane_id: pane.pane_id,
      previous_workspace_id: pane.workspace_id,
      previous_tab_id: pane.tab_id,
    };
    const target = this.panes.find(({ ids }) => ids.includes(destination.target_pane_id));
    this.assignToTab(pane, target?.workspace_id ?? destination.workspace_id, destination.tab_id);
    if (target) await this.ptys.split(target.pty, pane.pty, destination.split);
    const after = {
      pane: this.describePane(pane),
      target_layout: await this.getLayout(pane),
      focused_pane_id: this.focused.pane_id,
    };
    return { type: 'pane_move', move_result: { changed: true, ...previous, ...after } };
  }

  async getLayout({ workspace_id, tab_id, pane_id }) {
    const panes = (await this.listLivePanes())
      .filter((pane) => pane.tab_id === tab_id)
      .map((pane) => {
        const rect = { x: 0, y: 0, width: +pane.pane_width, height: +pane.pane_height };
        return { pane_id: pane.pane_id, focused: pane === this.focused, rect };
      });
    const area = { x: 0, y: 0, width: 200, height: 50 };
    return { workspace_id, tab_id, focused_pane_id: pane_id, zoomed: false, area, panes, splits: [] };
  }

  getPaneInfo(pane) {
    return { type: 'pane_info', pane: this.describePane(pane) };
  }

  describePane(pane) {
    const {
      pane_id,
      terminal_id,
      workspace_id,
      tab_id,
      label,
      display_agent,
      state = 'unknown',
      scrolledBy = 0,
    } = pane;
    const scroll = {
      offset_from_bottom: scrolledBy,
      max_offset_from_bottom: 1000,
      viewport_rows: +(pane.pane_height ?? 50),
    };
    const status = { focused: pane === this.focused, agent_status: state, revision: 0 };
    return { pane_id, terminal_id, workspace_id, tab_id, label, display_agent, scroll, ...status };
  }
}
