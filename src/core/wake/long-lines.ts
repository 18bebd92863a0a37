import type { Input } from '../../../terminals/index.ts';
import { readProcessOutput } from '../../lib/process/run-process.ts';

/** In canonical mode a tty discards the rest of a line after 1,023 bytes on macOS, and 4,095 on Linux. */
const longRunPattern = /[^\n]{250}(?=[^\n])/gu;
const timeoutMs = 2000;

/**
 * Returns the input that pastes `text` whole into the terminal of process `pid`. In canonical mode a long line is sent
 * in parts, each followed by Ctrl-D, which passes a partial line to the reader and adds nothing to it.
 */
export async function buildPasteInput(pid: number, text: string): Promise<Input> {
  const hasLongLine = text.split('\n').some((line) => Buffer.byteLength(line) > 1000);
  if (!hasLongLine || !(await isTerminalCanonical(pid))) return { paste: text };
  // A program in canonical mode does not ask for bracketed paste.
  return { raw: text.replace(/[^\P{Cc}\t\n]/gu, '').replace(longRunPattern, '$&\x04') };
}

async function isTerminalCanonical(pid: number): Promise<boolean> {
  const name = (await readProcessOutput('ps', ['-o', 'tty=', '-p', String(pid)], { timeoutMs })).trim();
  const path = `/dev/${name}`;
  const settings = await readProcessOutput('stty', [process.platform === 'darwin' ? '-f' : '-F', path, '-a'], {
    timeoutMs,
  });
  return /(^|\s)icanon\b/.test(settings);
}
