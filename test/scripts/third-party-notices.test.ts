import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { buildThirdPartyNotices } from '../../scripts/third-party-notices.ts';

function createPackage(directory: string, manifest: object, files: Record<string, string>) {
  const contents = { 'package.json': JSON.stringify(manifest), 'index.js': 'console.log(1);', ...files };
  return Object.fromEntries(
    Object.entries(contents).map(([name, text]) => [`node_modules/${directory}/${name}`, text]),
  );
}

/** Writes `files`, bundles each of `importedPackages` in a separate build, and returns the notices of all builds. */
function buildNotices(importedPackages: string[], files: Record<string, string>) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'hcom-notices-')));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const metafiles = importedPackages.map((name) => {
    const stdin = { contents: `import '${name}';`, resolveDir: root };
    return buildSync({ stdin, absWorkingDir: root, bundle: true, metafile: true, write: false }).metafile;
  });
  return buildThirdPartyNotices(metafiles, root);
}

test('lists each bundled package once, including scoped and nested ones', () => {
  const notices = buildNotices(['outer', '@scope/name', 'outer'], {
    ...createPackage(
      'outer',
      { name: 'outer', version: '1.0.0', license: 'MIT' },
      { 'index.js': "require('inner');", LICENSE: 'outer terms\n', NOTICE: 'outer notice\n' },
    ),
    ...createPackage(
      'outer/node_modules/inner',
      { name: 'inner', version: '2.0.0', license: 'ISC' },
      { 'licence.md': 'inner terms' },
    ),
    ...createPackage('@scope/name', { name: '@scope/name', version: '3.0.0', license: 'MIT' }, { COPYING: 'terms' }),
    ...createPackage('unused', { name: 'unused', version: '4.0.0' }, {}),
  });
  expect(notices.split(/\n\n=+\n/).slice(1)).toEqual([
    '@scope/name 3.0.0\nLicense: MIT\n\nterms',
    'inner 2.0.0\nLicense: ISC\n\ninner terms',
    'outer 1.0.0\nLicense: MIT\n\nouter terms\n\nouter notice\n',
  ]);
});

test.for([
  { title: 'no license field', license: undefined, files: { LICENSE: 'terms' }, error: 'grants no license' },
  { title: 'the license UNLICENSED', license: 'UNLICENSED', files: { LICENSE: 'terms' }, error: 'grants no license' },
  { title: 'no license file', license: 'MIT', files: { NOTICE: 'notice' }, error: 'has no license file' },
  { title: 'an empty license file', license: 'MIT', files: { LICENSE: '\n' }, error: 'has no license file' },
])('throws for a package with $title', ({ license, files, error }) => {
  const packageFiles = createPackage('sample', { name: 'sample', version: '1.0.0', license }, files);
  expect(() => buildNotices(['sample'], packageFiles)).toThrow(new RegExp(`^Cannot bundle sample 1.0.0: .*${error}`));
});
