// npm run bench [-- NAME…]: runs each benchmark in this directory, or the named ones, in a separate process.
// The soak test takes ten minutes, and runs only when named.
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { basename, join } from 'node:path';
import which from 'which';
import { installClis } from '../test/real/support/install.ts';
import { runIsolated } from '../test/real/support/isolate.ts';

const missing = ['hyperfine', 'sqlite3', 'tmux'].filter((tool) => !which.sync(tool, { nothrow: true }));
if (missing.length > 0) {
  console.error(`The benchmarks need ${missing.join(' and ')} on PATH (hyperfine 1.17 or later).`);
  process.exit(1);
}

const benchmarkFiles = readdirSync(import.meta.dirname).filter(
  (file) => file.endsWith('.ts') && !['run.ts', 'soak.ts'].includes(file),
);
const names = process.argv.length > 2 ? process.argv.slice(2) : benchmarkFiles.map((file) => basename(file, '.ts'));
installClis();
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
for (const name of names) {
  const script = [process.execPath, ...process.execArgv, join(import.meta.dirname, `${name}.ts`)];
  if (runIsolated(script, process.cwd()) !== 0) process.exitCode = 1;
}
