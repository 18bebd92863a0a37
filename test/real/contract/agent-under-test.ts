import type { TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { LaunchedAgent } from '../support/launched-agent.ts';

/**
 * An agent of any CLI, driven by a simulated user who repeats a key that had no effect. The screen is checked before
 * each press, so that no key goes to a dialog that the previous press opened.
 */
export class AgentUnderTest extends LaunchedAgent {
  /** Pastes `text` until it appears, because a CLI drops a paste while it redraws. */
  override async type(text: string) {
    const paste = async () => {
      if (!(await this.#readScreenState()).prompt_empty) return false;
      await this.environment.tmux('set-buffer', '--', text, ';', 'paste-buffer', '-dp', '-t', this.id);
      return waitUntil(isShown, { timeout: 5000 }).catch(() => false);
    };
    const isShown = async () => (await this.#readScreenState()).input_text?.includes(text);
    await waitUntil(async () => (await isShown()) || paste(), { describe: () => this.captureScreen() });
  }

  override async submit(text: string) {
    await this.type(text);
    await this.#pressWhile('Enter', {
      shouldPress: ({ input_text }) => input_text?.includes(text),
      isDone: ({ prompt_empty, dialog }) => prompt_empty || dialog,
    });
  }

  approve() {
    return this.#pressWhile('Enter', {
      shouldPress: ({ dialog }) => dialog,
      isDone: ({ input_text }) => input_text !== null,
    });
  }

  /** Some CLIs ask for a second Esc. In others a second Esc opens a menu. */
  async interrupt() {
    const isBusy = ({ ready, input_text }) => !ready && input_text !== null;
    const isRepeatRequested = ({ lines }) => /esc again/i.test(lines.join());
    await waitUntil(async () => isBusy(await this.#readScreenState()), { describe: () => this.captureScreen() });
    await this.#pressWhile('Escape', {
      shouldPress: isBusy,
      isDone: ({ ready }) => ready,
      isRepeatRequested,
      retryDelayMs: 5000,
    });
    // Some CLIs restore the interrupted prompt as a draft.
    await this.press('C-u');
  }

  async #readScreenState() {
    return JSON.parse(await this.environment.hcom('term', this.name, '--json'));
  }

  /** Presses `key` while `shouldPress`, until `isDone`. CLIs ignore an Enter right after a paste or a dialog. */
  #pressWhile(key: string, { shouldPress, isDone, isRepeatRequested = (_) => false, retryDelayMs = 500 }) {
    let pressedAt = -Infinity;
    let wasRepeatRequested = false;
    const step = async () => {
      const screenState = await this.#readScreenState();
      if (pressedAt > 0 && isDone(screenState)) return true;
      const isNewRepeatRequest = isRepeatRequested(screenState) && !wasRepeatRequested;
      wasRepeatRequested = isRepeatRequested(screenState);
      if (!shouldPress(screenState) || (!isNewRepeatRequest && performance.now() < pressedAt + retryDelayMs))
        return false;
      await this.press(key);
      pressedAt = performance.now();
      return false;
    };
    return waitUntil(step, { describe: () => this.captureScreen() });
  }
}

/** Launches, resumes or forks an agent. */
export async function startAgentUnderTest(environment: TestEnvironment, ...args: string[]) {
  const [, name] = /^Names: (\w+)/m.exec(await environment.hcom(...args, '--terminal', 'tmux'));
  return Object.assign(new AgentUnderTest(environment, (await environment.findAgent(name)).launch_context.pane_id), {
    name,
  });
}
