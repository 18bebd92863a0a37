import { basename, join } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };

export const version: string = manifest.version;

/** After the build this module is in `dist`. Using Node's package resolution would add 4 ms to each command. */
export const packageRoot: string = join(
  import.meta.dirname,
  basename(import.meta.dirname) === 'dist' ? '..' : '../../..',
);

/** The path of the bundle built from `NAME.entry.ts`; `main` is the command-line entry point. */
export function getProgramPath(name: string): string {
  return join(packageRoot, 'dist', name === 'main' ? 'main.cjs' : `${name}.js`);
}
