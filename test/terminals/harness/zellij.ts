import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ptys } from '../fakes/ptys.ts';
import { installClient } from '../fakes/server.ts';
import { FakeZellij } from '../fakes/zellij.ts';
import { shouldUseRealTerminal, TerminalFixture } from './terminal-fixture.ts';

/** Writes a config that makes a real Zellij skip its startup screens, and returns the path. */
export function writeZellijConfig(environment) {
  const path = join(environment.root, 'zellij.kdl');
  writeFileSync(path, 'show_startup_tips false\nshow_release_notes false\nsession_serialization false\n');
  return path;
}

export class ZellijFixture extends TerminalFixture {
  static terminal = 'zellij';
  paneVariable = 'ZELLIJ_PANE_ID';

  async launch(env) {
    const sockets = this.environment.createDirectory('zellij');
    if (shouldUseRealTerminal('zellij')) return this.launchReal({ ...env, ZELLIJ_SOCKET_DIR: sockets });
    installClient(this.environment, 'zellij');
    this.fake = new FakeZellij(
      new Ptys(this.environment, 'zellij', env),
      join(this.environment.createDirectory('zellij/contract_version_1'), 'test'),
    );
    await this.fake.listen();
    await this.fake.spawn([], this.fake.tabCount++);
  }

  /** Zellij lays panes out only for a client, and a client needs a terminal. */
  async launchReal(env) {
    this.host = new Ptys(this.environment, 'host', env);
    await this.host.open(['zellij', '--config', writeZellijConfig(this.environment), '--session', 'test'], {});
    const { pid } = await this.callerProbe.waitForStart();
    this.pid = Number(await this.run('ps', '-o', 'ppid=', '-p', String(pid)));
  }

  async stop() {
    await super.stop();
    await this.host?.stop().catch(() => {});
  }

  runAction(...args) {
    return this.run('zellij', '--session', 'test', 'action', ...args);
  }

  async findEntry(id) {
    const entries = JSON.parse(await this.runAction('list-panes', '--json'));
    return entries.find((entry) => !entry.is_plugin && String(entry.id) === id);
  }

  closeAsUser({ id }) {
    return this.runAction('close-pane', '--pane-id', id);
  }

  async getFocusedId() {
    return /terminal_(\d+)/.exec(await this.runAction('list-clients'))[1];
  }

  async getTitle({ id }) {
    return (await this.findEntry(id)).title;
  }

  async getTabId(id) {
    return (await this.findEntry(id)).tab_id;
  }
}
