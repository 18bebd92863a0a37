import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const manifestDirectory = join(import.meta.dirname, '../clis');
const cacheDirectory = join(import.meta.dirname, '../../../node_modules/.cache/hcom-clis');

/** Installs each `clis/NAME/package.json` into `cacheDirectory`, unless that manifest is already installed. */
export function installClis() {
  for (const name of readdirSync(manifestDirectory)) {
    const manifest = readFileSync(join(manifestDirectory, name, 'package.json'), 'utf8');
    const directory = join(cacheDirectory, name);
    const markerPath = join(directory, 'installed.json');
    if (existsSync(markerPath) && readFileSync(markerPath, 'utf8') === manifest) continue;
    console.log(`Installing ${name} for the tests`);
    mkdirSync(directory, { recursive: true });
    writeFileSync(join(directory, 'package.json'), manifest);
    execFileSync('npm', ['install', '--prefix', directory, '--no-audit', '--no-fund'], {
      cwd: directory,
      stdio: 'inherit',
    });
    writeFileSync(markerPath, manifest);
  }
}

/** Resolves `path`, such as `.bin/codex`, in the `node_modules` of the CLI `name`. */
export function getInstalledPath(name: string, path: string) {
  const file = join(cacheDirectory, name, 'node_modules', path);
  if (!existsSync(file)) throw new Error(`${file} is missing. Run these tests with: npm run test:real`);
  return file;
}
