import { lstatSync, readFileSync, readlinkSync, renameSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { quote } from 'shlex';
import { findBash } from '../../../terminals/index.ts';
import { ensurePrivateDirectory, readText, writeFileAtomic } from '../../lib/fs/files.ts';
import { packageRoot } from './package.ts';
import type { Paths } from './paths.ts';

const packageLine = `_package=${quote(packageRoot)}`;

/**
 * Writes `~/.hcom/bin/hcom`, a copy of this package's shim that does not depend on `PATH`. With `-p`, bash ignores
 * `BASH_ENV`, whose output would corrupt a hook's reply.
 */
export function installShim(paths: Paths): void {
  const shimSource = readFileSync(join(packageRoot, 'bin', 'hcom'), 'utf8')
    .replace(/^#!.*/, () => `#!${findBash(process.env)} -p`)
    // Strip comments, which take bash measurable time to read.
    .replace(/^ *# .*\n/gm, '')
    .replace(/^_node=node$/m, () => `_node=${quote(process.execPath)}`)
    .replace(/^_package=$/m, () => packageLine);
  if (readText(paths.shim) !== shimSource) writeFileAtomic(paths.shim, shimSource, { symlink: 'follow', mode: 0o700 });
}

/** False once another hcom installation has replaced the shim. */
export function isShimFromThisPackage(paths: Paths): boolean {
  return readText(paths.shim)?.includes(`\n${packageLine}\n`) ?? true;
}

/** The shim cannot resolve or hash a path, so each spelling of `HCOM_DIR` gets a symlink to the address file. */
export function linkAddress(link: string, address: string): void {
  if (lstatSync(link, { throwIfNoEntry: false }) && readlinkSync(link) === address) return;
  const temporaryPath = `${address}.${process.pid}.tmp`;
  for (const path of [address, link]) ensurePrivateDirectory(dirname(path));
  symlinkSync(address, temporaryPath);
  renameSync(temporaryPath, link);
}
