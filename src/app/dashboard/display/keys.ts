import { emitKeypressEvents, type Interface, type Key as Keypress } from 'node:readline';
import { PassThrough } from 'node:stream';

export interface Key {
  /** A character, `Paste`, or a name as tmux writes it: `Enter`, `Up`, `C-a`, `M-Enter`. */
  readonly name: string;
  /** The text that the key inserts into a text field. */
  readonly text?: string;
  /** The bytes that the terminal sent. */
  readonly raw: string;
}

/** Milliseconds to wait after ESC for the rest of an escape sequence. */
const escapeCodeTimeout = 25;

const tmuxKeyNames: Readonly<Record<string, string>> = {
  ...{ return: 'Enter', enter: 'C-j', tab: 'Tab', backspace: 'BSpace', delete: 'Delete' },
  ...{ up: 'Up', down: 'Down', left: 'Left', right: 'Right' },
  ...{ home: 'Home', end: 'End', pageup: 'PageUp', pagedown: 'PageDown' },
};

/**
 * Returns a function that decodes input chunks into keys. Unlike Ink's `useInput`, it keeps each key's bytes, splits
 * keys that arrive in one chunk, and emits a paste as one key, so pasted text cannot trigger key bindings.
 */
export function createKeyDecoder(onKey: (key: Key) => void): (chunk: string) => void {
  const input = new PassThrough();
  let pasted: string | undefined;
  emitKeypressEvents(input, { escapeCodeTimeout } as unknown as Interface);
  input.on('keypress', (_: unknown, keypress: Keypress) => {
    const raw = keypress.sequence ?? '';
    if (raw === '\x1b[200~') pasted = '';
    else if (pasted === undefined) onKey(toKey(keypress, raw));
    else if (raw !== '\x1b[201~') pasted += raw;
    else {
      const text = pasted.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n\t]/gu, '');
      pasted = undefined;
      onKey({ name: 'Paste', text, raw: text });
    }
  });
  return (chunk) => void input.write(chunk);
}

function toKey({ name = '', ctrl, meta, shift }: Keypress, raw: string): Key {
  if (/^\P{Cc}+$/u.test(raw)) return { name: raw, text: raw, raw };
  if (name === 'escape') return { name: 'Escape', raw };
  if (name === 'tab' && shift) return { name: 'BTab', raw };
  if (raw === '\x1c') return { name: 'C-\\', raw };
  return { name: `${ctrl ? 'C-' : ''}${meta ? 'M-' : ''}${tmuxKeyNames[name] ?? `${name || '?'}`}`, raw };
}
