import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Metafile } from 'esbuild';

const header = 'The programs in this directory include the following packages, each under its own license.';
const separator = `\n\n${'='.repeat(80)}\n`;

/**
 * `NAME.txt` is the license text of a package NAME that is published without one. For yoga-layout it is the MIT license
 * that its package.json declares, with the copyright line of its source files.
 */
const vendoredLicenseDirectory = join(import.meta.dirname, 'licenses');

/**
 * Returns the name, version, license and license text of each package that has code in an output of `metafiles`, whose
 * paths are relative to `workingDirectory`. Throws for a package without a license or without its text.
 */
export function buildThirdPartyNotices(metafiles: readonly Metafile[], workingDirectory: string): string {
  const notices = listPackageDirectories(metafiles).map((path) => formatNotice(resolve(workingDirectory, path)));
  return `${[header, ...[...new Set(notices)].sort()].join(separator)}\n`;
}

function listPackageDirectories(metafiles: readonly Metafile[]): string[] {
  const outputs = metafiles.flatMap((metafile) => Object.values(metafile.outputs));
  const inputPaths = outputs.flatMap((output) => Object.keys(output.inputs));
  // The match is greedy, so a nested dependency is attributed to the innermost node_modules.
  return [...new Set(inputPaths.flatMap((path) => /^(?:.*\/)?node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []))];
}

function formatNotice(packageDirectory: string): string {
  const manifestPath = join(packageDirectory, 'package.json');
  const { name, version, license } = JSON.parse(readFileSync(manifestPath, 'utf8'));
  if (typeof license !== 'string' || ['', 'UNLICENSED'].includes(license)) {
    throw new Error(`Cannot bundle ${name} ${version}: the "license" field of ${manifestPath} grants no license.`);
  }
  const vendoredPath = join(vendoredLicenseDirectory, `${name}.txt`);
  const licenseTexts = readMatchingFiles(packageDirectory, /^(licen[cs]e|copying)\b/i);
  if (licenseTexts.length === 0 && existsSync(vendoredPath))
    licenseTexts.push(readFileSync(vendoredPath, 'utf8').trim());
  if (licenseTexts.length === 0) {
    throw new Error(
      `Cannot bundle ${name} ${version}: ${packageDirectory} has no license file. ` +
        `Copy the license from the package's repository to ${vendoredPath}.`,
    );
  }
  const noticeTexts = readMatchingFiles(packageDirectory, /^notice\b/i);
  return [`${name} ${version}\nLicense: ${license}`, ...licenseTexts, ...noticeTexts].join('\n\n');
}

/** Returns the text of each non-empty file in `directory` whose name matches `namePattern`. */
function readMatchingFiles(directory: string, namePattern: RegExp): string[] {
  return readdirSync(directory, { withFileTypes: true })
    .filter((entry) => entry.isFile() && namePattern.test(entry.name))
    .map((entry) => readFileSync(join(directory, entry.name), 'utf8').trim())
    .filter(Boolean);
}
