import type { Key } from '../display/keys.ts';
import { createSpan, type Line, type Size } from '../display/line.ts';
import type { ViewState } from '../view-state.ts';
import { Dialog, type DialogContext } from './dialog.ts';
import { TextField } from './text-field.ts';

const maxSearchLength = 200;

export class SearchDialog extends Dialog {
  readonly #viewState: ViewState;
  readonly #field = new TextField();
  readonly title = 'Search all messages';
  readonly hints = [
    ['Enter', 'search'],
    ['Esc', 'cancel'],
  ] as const;

  constructor(context: DialogContext, viewState: ViewState) {
    super(context);
    this.#viewState = viewState;
  }

  protected handleInput(key: Key): void {
    const text = this.#field.text.trim();
    if (key.name !== 'Enter') this.#field.handleKey(key);
    else if (text.length > maxSearchLength) this.errorMessage = `Search for at most ${maxSearchLength} characters.`;
    else {
      this.#viewState.applyFilter({ text });
      this.context.close();
    }
  }

  protected renderBody({ width }: Size): Line[] {
    return this.#field.render({ width: width - 3, height: 1 }).map((row) => [createSpan(' /'), ...row]);
  }
}
