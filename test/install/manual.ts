import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Returns an argv that runs the first shell block under `heading` in docs/install.md, so that the manual is tested. */
export function readManualCommands(heading: string) {
  const page = readFileSync(join(import.meta.dirname, '../../docs/install.md'), 'utf8');
  const section = page.split(/^## /m).find((text) => text.startsWith(`${heading}\n`));
  const commands = /```sh\n(.*?)```/s.exec(section ?? '')?.[1];
  if (!commands) throw new Error(`docs/install.md has no commands under '${heading}'`);
  return ['bash', '-ec', commands];
}
