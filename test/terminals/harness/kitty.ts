import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { TerminalFixture } from './terminal-fixture.ts';

/** Starts an Xvfb server for `environment` and returns the variables that select it. */
export async function startDisplay(environment) {
  const xvfb = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp', '-noreset', '-screen', '0', '1920x1200x24'], {
    env: environment.env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  environment.onClose(() => xvfb.kill());
  const [displayNumber] = await Promise.race([once(xvfb.stdout, 'data'), once(xvfb, 'error')]);
  return { DISPLAY: `:${String(displayNumber).trim()}`, LIBGL_ALWAYS_SOFTWARE: '1' };
}

export class KittyFixture extends TerminalFixture {
  static terminal = 'kitty';
  paneVariable = 'KITTY_WINDOW_ID';
  socket = join(this.environment.root, 'kitty.sock');
  remoteControl = ['-o', 'allow_remote_control=socket-only', '--listen-on', `unix:${this.socket}`];

  async launch(env) {
    this.display ??= process.platform === 'darwin' ? {} : await startDisplay(this.environment);
    const size = ['remember_window_size=no', 'initial_window_width=200c', 'initial_window_height=50c', 'font_size=6'];
    // Software rendering is slow, so minimize repaints.
    const quiet = ['update_check_interval=0', 'repaint_delay=200', 'cursor_blink_interval=0', 'enable_audio_bell=no'];
    const options = [...size, ...quiet].flatMap((option) => ['-o', option]);
    rmSync(this.socket, { force: true });
    const argv = ['kitty', '--config', 'NONE', ...options, ...this.remoteControl, this.shell];
    this.spawnServer(argv, { ...env, ...this.display });
  }

  runKitty(...args) {
    return this.run('kitty', '@', '--to', `unix:${this.socket}`, ...args);
  }

  async listWindows() {
    const tabs = JSON.parse(await this.runKitty('ls')).flatMap((osWindow) => osWindow.tabs);
    return tabs.flatMap((tab) => tab.windows.map((window) => ({ ...window, id: String(window.id), tab })));
  }

  closeAsUser({ id }) {
    return this.runKitty('close-window', '--match', `id:${id}`);
  }

  async getFocusedId() {
    const isActive = ({ tab, is_active_window, is_active }) =>
      (tab.is_active_tab ?? tab.is_active) && (is_active_window ?? is_active);
    return (await this.listWindows()).find(isActive).id;
  }

  async getTitle({ id }) {
    return (await this.listWindows()).find((window) => window.id === id).title;
  }

  async getTabId(id) {
    return (await this.listWindows()).find((window) => window.id === id).tab.id;
  }
}
