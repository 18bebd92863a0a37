import { homedir } from 'node:os';
import { filterInstalledClis, listKnownClis } from '../../../core/launch/known-clis.ts';
import { buildLaunchArgv } from '../../use-cases/child-command.ts';
import type { Key } from '../display/keys.ts';
import { createSpan, type Line, type Size } from '../display/line.ts';
import { renderChoices, styles } from '../views/theme.ts';
import { Dialog, type DialogContext } from './dialog.ts';
import { TextField } from './text-field.ts';

const labels = ['CLI', 'Tag', 'Count', 'Prompt'] as const;
const labelWidth = 9;
const maxPromptRows = 5;

/** A form that launches agents in the dashboard's working directory. */
export class SpawnDialog extends Dialog {
  readonly #clis: readonly string[];
  readonly #fields = { Tag: new TextField(), Count: new TextField('1'), Prompt: new TextField() };
  #cliIndex: number;
  #focusIndex = 0;
  #isCountDefault = true;
  readonly title: string;
  readonly hints = [
    ['Enter', 'spawn'],
    ['Tab', 'next field'],
    ['← →', 'choose CLI'],
    ['Esc', 'cancel'],
  ] as const;

  constructor(context: DialogContext, preferredCli?: string) {
    super(context);
    const { env, cwd } = context.origin;
    const known = listKnownClis(context.runtime);
    const installed = filterInstalledClis(known, env);
    // If no CLI is installed, list all known ones: the launch error gives installation instructions.
    const names = (installed.length > 0 ? installed : known).map(({ name }) => name);
    this.#clis = preferredCli && !names.includes(preferredCli) ? [preferredCli, ...names] : names;
    this.#cliIndex = Math.max(0, this.#clis.indexOf(preferredCli ?? ''));
    this.title = `Spawn in ${`${cwd}/`.startsWith(`${homedir()}/`) ? `~${cwd.slice(homedir().length)}` : cwd}`;
  }

  protected handleInput(key: Key): void {
    const label = labels[this.#focusIndex] ?? 'CLI';
    const cycleIndex = (index: number, step: number, length: number): number => (index + step + length) % length;
    if (key.name === 'Enter') this.#spawnAgents();
    else if (key.name === 'Tab' || key.name === 'Down')
      this.#focusIndex = cycleIndex(this.#focusIndex, 1, labels.length);
    else if (key.name === 'BTab' || key.name === 'Up')
      this.#focusIndex = cycleIndex(this.#focusIndex, -1, labels.length);
    else if (label === 'Prompt' && (key.name === 'C-j' || key.name === 'M-Enter'))
      this.#fields.Prompt.beforeCursor += '\n';
    else if (label !== 'CLI') this.#editField(label, key);
    else if (key.name === 'Left') this.#cliIndex = cycleIndex(this.#cliIndex, -1, this.#clis.length);
    else if (key.name === 'Right' || key.name === ' ')
      this.#cliIndex = cycleIndex(this.#cliIndex, 1, this.#clis.length);
  }

  protected renderBody({ width, height }: Size): Line[] {
    const promptRows = Math.max(1, Math.min(maxPromptRows, height - labels.length + 1));
    return labels.flatMap((label, index) => {
      const hasFocus = index === this.#focusIndex;
      const size = { width: width - labelWidth - 1, height: label === 'Prompt' ? promptRows : 1 };
      const rows =
        label === 'CLI'
          ? [renderChoices(this.#clis, this.#cliIndex, size.width)]
          : this.#fields[label].render(size, hasFocus);
      const heading = createSpan(`${hasFocus ? '>' : ' '}${label}`.padEnd(labelWidth), hasFocus ? styles.accent : {});
      return rows.map((row, line) => [line === 0 ? heading : createSpan(' '.repeat(labelWidth)), ...row]);
    });
  }

  /** The first typed digit replaces the default count, so that typing 3 gives 3, not 13. */
  #editField(label: 'Tag' | 'Count' | 'Prompt', key: Key): void {
    if (label === 'Count' && this.#isCountDefault && key.text) this.#fields.Count = new TextField();
    if (label === 'Count') this.#isCountDefault = false;
    this.#fields[label].handleKey(key);
  }

  #spawnAgents(): void {
    const { Tag, Count, Prompt } = this.#fields;
    const [tag, countText, prompt] = [Tag.text.trim(), Count.text.trim(), Prompt.text.trim()];
    if (!/^\d+$/.test(countText)) {
      this.errorMessage = `The count must be a whole number, not '${countText}'.`;
      return;
    }
    const argv = buildLaunchArgv({
      cli: this.#clis[this.#cliIndex] ?? '',
      count: Number(countText),
      tag: tag || undefined,
      prompt: prompt || undefined,
    });
    // The dialog closes as soon as the panes are open, while the command goes on to wait for readiness.
    void this.submit(
      () =>
        new Promise((resolve, reject) => {
          this.runDetached(argv, (names) => resolve(`Spawned: ${names.join(' ')}`)).catch(reject);
        }),
    );
  }
}
