import { join } from 'node:path';
import { Ptys } from '../fakes/ptys.ts';
import { installClient } from '../fakes/server.ts';
import { FakeWezterm } from '../fakes/wezterm.ts';
import { shouldUseRealTerminal, TerminalFixture } from './terminal-fixture.ts';

export class WeztermFixture extends TerminalFixture {
  static terminal = 'wezterm';
  paneVariable = 'WEZTERM_PANE';

  async launch(env) {
    if (shouldUseRealTerminal('wezterm')) {
      const options = ['--skip-config', '--config', 'initial_cols=200', '--config', 'initial_rows=50'];
      const runtimeEnv = { XDG_RUNTIME_DIR: this.environment.createDirectory('wezterm') };
      return this.spawnServer(['wezterm-mux-server', ...options, '--', this.shell], { ...env, ...runtimeEnv });
    }
    installClient(this.environment, 'wezterm');
    this.fake = new FakeWezterm(
      new Ptys(this.environment, 'wezterm', env),
      join(this.environment.root, 'wezterm.sock'),
    );
    await this.fake.listen();
    await this.fake.spawn([this.shell], {}, this.fake.createTab(0));
  }

  runCli(...args) {
    return this.run('wezterm', 'cli', '--no-auto-start', ...args);
  }

  async findEntry(id) {
    return JSON.parse(await this.runCli('list', '--format', 'json')).find(({ pane_id }) => String(pane_id) === id);
  }

  closeAsUser({ id }) {
    return this.runCli('kill-pane', '--pane-id', id);
  }

  async getFocusedId() {
    return String(JSON.parse(await this.runCli('list-clients', '--format', 'json'))[0].focused_pane_id);
  }

  async getTitle({ id }) {
    const { title, tab_title } = await this.findEntry(id);
    return `${tab_title} ${title}`;
  }

  async getTabId(id) {
    return (await this.findEntry(id)).tab_id;
  }
}
