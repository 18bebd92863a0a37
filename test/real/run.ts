// Installs the pinned agent CLIs, then runs Vitest with the given arguments in a loopback-only network namespace.
import { join } from 'node:path';
import { installClis } from './support/install.ts';
import { runIsolated } from './support/isolate.ts';

installClis();
const root = join(import.meta.dirname, '../..');
const vitest = [process.execPath, join(root, 'node_modules/vitest/vitest.mjs'), 'run'];
process.exitCode = runIsolated([...vitest, ...process.argv.slice(2)], root);
