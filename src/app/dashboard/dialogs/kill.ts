import { getDisplayName } from '../../../core/agents/names.ts';
import { formatCount } from '../../../lib/text/format.ts';
import type { Key } from '../display/keys.ts';
import { createSpan, type Line, type Size, wrapLine } from '../display/line.ts';
import { describeActivity } from '../views/agents.ts';
import { type Hint, renderNote, sliceAround, styles } from '../views/theme.ts';
import { Dialog, type DialogContext } from './dialog.ts';

interface KillTarget {
  readonly selector: string;
  readonly label: string;
  readonly description: string;
}

const maxRows = 12;

/** A menu of agents and tags, then a confirmation. The targets are fixed when the dialog opens. */
export class KillDialog extends Dialog {
  readonly #targets: readonly KillTarget[];
  #selectedIndex: number;
  #pendingTarget: KillTarget | undefined;
  readonly title = 'Kill';

  constructor(context: DialogContext, name?: string) {
    super(context);
    const agents = context.queryCache.agents.map(({ agent }) => agent);
    const tagTargets = context.queryCache.tags.map((tag) => {
      const names = agents
        .filter((item) => item.kind !== 'remote' && item.tag?.toLowerCase() === tag)
        .map((item) => item.name);
      return {
        selector: `tag:${tag}`,
        label: `@${tag}`,
        description: `${formatCount(names.length, 'agent')}: ${names.join(' ')}`,
      };
    });
    const agentTargets = agents.map((agent) => ({
      selector: agent.name,
      label: getDisplayName(agent),
      description: describeActivity(agent),
    }));
    this.#targets = [...agentTargets, ...tagTargets];
    this.#selectedIndex = Math.max(
      0,
      agents.findIndex((agent) => agent.name === name),
    );
  }

  get hints(): Hint[] {
    const menuHints: Hint[] = [
      ['↑ ↓', 'choose'],
      ['Enter', 'kill…'],
    ];
    return [...(this.#pendingTarget ? [['y', 'kill'] as const, ['n', 'back'] as const] : menuHints), ['Esc', 'cancel']];
  }

  protected handleInput({ name }: Key): void {
    const { length } = this.#targets;
    const pendingTarget = this.#pendingTarget;
    if (pendingTarget && name === 'y')
      void this.submit(() =>
        this.runDetached(['kill', pendingTarget.selector]).then(() => `Killed ${pendingTarget.label}`),
      );
    else if (pendingTarget) this.#pendingTarget = undefined;
    else if (name === 'q') this.context.close();
    else if (name === 'Enter') this.#pendingTarget = this.#targets[this.#selectedIndex];
    else if (name === 'Down' || name === 'j') this.#selectedIndex = (this.#selectedIndex + 1) % length;
    else if (name === 'Up' || name === 'k') this.#selectedIndex = (this.#selectedIndex + length - 1) % length;
  }

  protected renderBody({ width, height }: Size): Line[] {
    if (this.#targets.length === 0) return [renderNote('There are no agents.')];
    if (this.#pendingTarget) {
      const question = [
        createSpan(`Kill ${this.#pendingTarget.label}? (y/n)`, styles.urgent),
        createSpan(`  ${this.#pendingTarget.description}`),
      ];
      return wrapLine(question, width - 2)
        .slice(0, height)
        .map((line) => [createSpan(' '), ...line]);
    }
    const labelWidth = Math.max(...this.#targets.map(({ label }) => label.length));
    const rows = this.#targets.map(({ label, description }, index) => [
      createSpan(index === this.#selectedIndex ? '>' : ' ', styles.accent),
      createSpan(` ${label.padEnd(labelWidth)} `, index === this.#selectedIndex ? styles.selected : styles.strong),
      createSpan(` ${description}`, styles.faint),
    ]);
    return sliceAround(rows, this.#selectedIndex, Math.min(maxRows, height));
  }
}
