import { createSpan, fitLine, type Line, type Size } from '../display/line.ts';
import { type Hint, styles } from '../views/theme.ts';
import { Dialog, type DialogContext } from './dialog.ts';

const columnWidth = 29;
const keysWidth = 10;

export class HelpDialog extends Dialog {
  readonly #keys: readonly Hint[];
  readonly title = 'Keys';
  readonly hints = [['Any key', 'closes this']] as const;

  constructor(context: DialogContext, keys: readonly Hint[]) {
    super(context);
    this.#keys = keys;
  }

  protected handleInput(): void {
    this.context.close();
  }

  protected renderBody({ width }: Size): Line[] {
    const rowCount = Math.ceil(this.#keys.length / Math.max(1, Math.floor(width / columnWidth)));
    const renderCell = ([keys, action]: Hint): Line =>
      fitLine([createSpan(` ${keys}`.padEnd(keysWidth + 1), styles.accent), createSpan(action)], columnWidth);
    return Array.from({ length: rowCount }, (_, row) =>
      this.#keys.filter((_, index) => index % rowCount === row).flatMap(renderCell),
    );
  }
}
