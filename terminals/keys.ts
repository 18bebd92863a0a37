import type { Input } from './types.ts';

const csi = '\x1b[';

/** Keys whose CSI sequence takes a modifier parameter. Each value is the key number followed by the final byte. */
const sequenceKeys: Readonly<Record<string, string>> = {
  ...{ up: '1A', down: '1B', right: '1C', left: '1D', home: '1H', end: '1F' },
  ...{ ic: '2~', insert: '2~', dc: '3~', delete: '3~' },
  ...{ ppage: '5~', pageup: '5~', pgup: '5~', npage: '6~', pagedown: '6~', pgdn: '6~' },
  ...{ f1: '1P', f2: '1Q', f3: '1R', f4: '1S', f5: '15~', f6: '17~' },
  ...{ f7: '18~', f8: '19~', f9: '20~', f10: '21~', f11: '23~', f12: '24~' },
};

const byteKeys = new Map(
  Object.entries({ enter: '\r', escape: '\x1b', tab: '\t', btab: `${csi}Z`, space: ' ', bspace: '\x7f' }),
);

/** Returns the bytes that xterm sends for the tmux key `name`. Throws if `name` is unknown. */
export function encodeKey(name: string): string {
  const [, prefixes = '', key = ''] = /^((?:[CMS]-)*)(.+)$/iu.exec(name) ?? [];
  const modifiers = prefixes.toUpperCase();
  const bytes = Object.hasOwn(sequenceKeys, key.toLowerCase())
    ? encodeSequence(sequenceKeys[key.toLowerCase()] ?? '', modifiers)
    : encodeByte(key, modifiers);
  if (bytes !== undefined) return bytes;
  throw new Error(
    `unknown key '${name}'. Use Enter, Escape, Tab, BTab, Space, BSpace, Up, Down, Left, Right, Home, End, ` +
      'PageUp, PageDown, Insert, Delete, F1 to F12 or one character; C- adds Ctrl and M- adds Alt.',
  );
}

/** Throws an error that lists the valid key names if `name` is unknown. */
export function assertValidKey(name: string): void {
  encodeKey(name);
}

/** Encodes `input` as bytes, for terminals that do not accept key names. */
export function encodeInput(input: Input): string {
  if ('key' in input) return encodeKey(input.key);
  return 'raw' in input ? input.raw : input.paste;
}

function encodeSequence(sequence: string, modifiers: string): string {
  const [number, final] = [sequence.slice(0, -1), sequence.slice(-1)];
  const mask = ['S', 'M', 'C'].reduce((sum, modifier, bit) => sum + (modifiers.includes(modifier) ? 1 << bit : 0), 0);
  if (mask > 0) return `${csi}${number};${mask + 1}${final}`;
  if (final === '~') return csi + sequence;
  return 'PQRS'.includes(final) ? `\x1bO${final}` : csi + final;
}

function encodeByte(key: string, modifiers: string): string | undefined {
  const plain = /^\P{Cc}$/u.test(key) ? key : byteKeys.get(key.toLowerCase());
  if (plain === undefined || modifiers.includes('S')) return undefined;
  const alt = modifiers.includes('M') ? '\x1b' : '';
  if (!modifiers.includes('C')) return alt + plain;
  return /^[ @-_a-z]$/.test(plain) ? alt + String.fromCharCode(plain.charCodeAt(0) & 0x1f) : undefined;
}
