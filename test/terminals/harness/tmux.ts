import { existsSync } from 'node:fs';
import { waitUntil } from '../../support/wait-until.ts';
import { TerminalFixture } from './terminal-fixture.ts';
import { buildResizeArgs } from './user-terminal.ts';

export class TmuxFixture extends TerminalFixture {
  static terminal = 'tmux';
  paneVariable = 'TMUX_PANE';

  async launch(env) {
    this.spawnServer(['tmux', '-S', this.environment.tmuxSocket, '-f', '/dev/null', '-D'], env);
    const options = ['-S', this.environment.tmuxSocket, '-N', 'show', '-g'];
    await waitUntil(
      async () => existsSync(options[1]) && (await this.environment.start(['tmux', ...options]).done).code === 0,
    );
    await this.environment.tmux('new-session', '-d', 'env', this.shell, ...buildResizeArgs(200, 50));
    await this.environment.tmux('set', '-g', 'default-shell', '/bin/sh');
  }

  closeAsUser({ id }) {
    return this.environment.tmux('kill-pane', '-t', id);
  }

  async getFocusedId() {
    return (await this.environment.tmux('display', '-p', '-t', '$0:', '#{pane_id}')).trim();
  }

  getTitle({ id }) {
    return this.environment.tmux(
      'display',
      '-p',
      '-t',
      id,
      '#{?#{==:#{pane-border-status},top},#{E:pane-border-format},}',
    );
  }

  getTabId(id) {
    return this.environment.tmux('display', '-p', '-t', id, '#{window_id}');
  }
}
