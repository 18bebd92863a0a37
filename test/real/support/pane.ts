import type { TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

/** A tmux pane that a test drives as a user would, through the keyboard and the screen. */
export class TestPane {
  environment: TestEnvironment;
  id: string;

  constructor(environment: TestEnvironment, id: string) {
    this.environment = environment;
    this.id = id;
  }

  tmux(command: string, ...args: string[]) {
    return this.environment.tmux(command, '-t', this.id, ...args);
  }

  captureScreen() {
    return this.tmux('capture-pane', '-p');
  }

  waitForScreenText(expected: string | RegExp) {
    const isShown = (screen: string) =>
      typeof expected === 'string' ? screen.includes(expected) : expected.test(screen);
    return waitUntil(async () => isShown(await this.captureScreen()), { describe: () => this.captureScreen() });
  }

  press(...keys: string[]) {
    return this.tmux('send-keys', ...keys);
  }

  /** Selects a dialog's first option. Repeats Enter, because a CLI ignores it while the dialog opens. */
  async confirm(choice: string) {
    await this.waitForScreenText(choice);
    const isClosed = async () => !(await this.captureScreen()).includes(choice) || void (await this.press('Enter'));
    await waitUntil(isClosed, { everyMs: 500, describe: () => this.captureScreen() });
  }

  /** Pastes `text` into the prompt without submitting it. */
  async type(text: string) {
    await this.environment.tmux('set-buffer', '-b', this.id, '--', text);
    await this.tmux('paste-buffer', '-dp', '-b', this.id);
    await this.waitForScreenText(text);
  }

  async submit(text: string) {
    await this.type(text);
    await this.press('Enter');
  }
}
