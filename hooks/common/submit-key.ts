const modifierBits: Readonly<Record<string, number>> = {
  shift: 1,
  alt: 2,
  opt: 2,
  option: 2,
  meta: 2,
  ctrl: 4,
  control: 4,
};
const keyCodes: Readonly<Record<string, number>> = { enter: 13, return: 13, tab: 9, space: 32 };

/**
 * Returns the bytes of the first of `bindings`, such as `ctrl+j` or `alt-enter`, that can be encoded. Undefined means
 * Enter. The CSI u encoding is used, because it distinguishes every combination.
 */
export function encodeSubmitKey(bindings: readonly string[]): string | undefined {
  if (bindings.some(isEnterKey)) return undefined;
  const chords = bindings.map((binding) => binding.trim().toLowerCase().split(/\s+/).map(encodeKeystroke));
  return chords.find((keystrokes) => !keystrokes.includes(undefined))?.join('');
}

export function isEnterKey(binding: string): boolean {
  return /^(enter|return)$/i.test(binding);
}

function encodeKeystroke(keystroke: string): string | undefined {
  const [key = '', ...modifiers] = keystroke.split(/[+-]/).reverse();
  const code = key.length === 1 ? key.charCodeAt(0) : keyCodes[key];
  const mask = modifiers.reduce((sum, modifier) => sum + (modifierBits[modifier] ?? Number.NaN), 0);
  return Number.isInteger(code) && Number.isInteger(mask) ? `\x1b[${code};${mask + 1}u` : undefined;
}
