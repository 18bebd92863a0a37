import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { Script } from 'node:vm';
import { type BuildOptions, build, type Metafile, type Plugin } from 'esbuild';
import { buildThirdPartyNotices } from './third-party-notices.ts';

const root = join(import.meta.dirname, '..');
const stagingDirectory = join(root, 'dist.new');

/** Libraries are bundled: resolving them in node_modules would double the start-up time. */
const commonOptions = {
  absWorkingDir: root,
  bundle: true,
  metafile: true,
  minifySyntax: true,
  minifyWhitespace: true,
  platform: 'node',
  target: 'node20.19',
  // The default entry point of jsonc-parser is UMD, whose `require` calls esbuild cannot resolve.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  external: ['better-sqlite3', 'react-devtools-core'],
  define: { 'process.env.NODE_ENV': '"production"', 'process.env.DEV': '"false"' },
  logLevel: 'warning',
} satisfies BuildOptions;

/** Each `NAME.entry.ts` is a separate program, built as `dist/NAME.js`. */
const programs = ['src', 'hooks', 'terminals'].flatMap((directory) =>
  readdirSync(join(root, directory), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.entry.ts'))
    .map((file) => ({ in: join(root, directory, file), out: basename(file, '.entry.ts') })),
);

/**
 * The command bundle imports these from the split build. Their libraries would triple its size, and so slow down the
 * start of every command. Ink also uses top-level await, which requires an ES module.
 */
const heavyModules = [
  { in: join(root, 'src/app/dashboard/display/display.tsx'), out: 'display' },
  { in: join(root, 'src/app/api/mcp/stdio.ts'), out: 'mcp' },
  { in: join(root, 'src/features/relay/broker.ts'), out: 'broker' },
  { in: join(root, 'src/lib/process/execa.ts'), out: 'execa' },
];
const externalizeHeavyModules: Plugin = {
  name: 'externalize-heavy-modules',
  setup: (builder) =>
    builder.onResolve({ filter: /^\./ }, ({ path, resolveDir, kind }) => {
      const heavyModule = heavyModules.find((module) => module.in === join(resolveDir, path));
      return heavyModule && kind === 'dynamic-import' ? { path: `./${heavyModule.out}.js`, external: true } : undefined;
    }),
};

const metafiles = await Promise.all([buildPrograms(), buildBootLoader(), buildCommand()]);
writeFileSync(join(stagingDirectory, 'THIRD_PARTY_NOTICES.txt'), buildThirdPartyNotices(metafiles, root));
warmBytecodeCache();
// A running daemon must never load a partially written build.
rmSync(join(root, 'dist'), { recursive: true, force: true });
renameSync(stagingDirectory, join(root, 'dist'));

/** Uses code splitting, so that the daemon loads only the chunks that it uses. */
async function buildPrograms(): Promise<Metafile> {
  const { metafile } = await build({
    ...commonOptions,
    entryPoints: [...programs, ...heavyModules],
    outdir: stagingDirectory,
    format: 'esm',
    splitting: true,
    banner: { js: "import{createRequire as requireFrom}from'node:module';const require=requireFrom(import.meta.url);" },
  });
  return metafile;
}

async function buildBootLoader(): Promise<Metafile> {
  const { metafile } = await build({
    ...commonOptions,
    entryPoints: [join(root, 'src/app/cli/boot.cts')],
    outfile: join(stagingDirectory, 'main.cjs'),
  });
  return metafile;
}

/** Builds one function with lazily initialized modules, and its V8 bytecode cache, for the boot loader to run. */
async function buildCommand(): Promise<Metafile> {
  const { outputFiles, metafile } = await build({
    ...commonOptions,
    entryPoints: [join(root, 'src/app/cli/main.ts')],
    format: 'cjs',
    define: { ...commonOptions.define, 'import.meta.url': '__filename', 'import.meta.dirname': '__dirname' },
    minifyIdentifiers: true,
    plugins: [externalizeHeavyModules],
    write: false,
  });
  // A script from cached bytecode cannot call `import()` itself.
  const body = outputFiles[0]?.text
    .replace(/\bimport\((?="(?:node:|\.\/))/g, 'importModule(')
    .replace(/=require\((?="node:(?:crypto|child_process|\w+\/promises|net)")/g, '=requireLazily(');
  // esbuild escapes non-ASCII characters except in regular expressions. Node loads pure ASCII without decoding it.
  const ascii = body?.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const source = `(function (require, __filename, __dirname, importModule, requireLazily) {${ascii}})`;
  writeFileSync(join(stagingDirectory, 'command.js'), source);
  writeFileSync(join(stagingDirectory, 'command.js.cache'), new Script(source).createCachedData());
  return metafile;
}

/**
 * Runs common commands, each of which adds the functions that it compiled to the bytecode cache. A failure only leaves
 * the cache smaller; every command fails until better-sqlite3 is built.
 */
function warmBytecodeCache(): void {
  const home = mkdtempSync(join(tmpdir(), 'hcom-build-'));
  // CODEX_SANDBOX prevents a daemon from starting.
  const env = { HOME: home, PATH: home, CODEX_SANDBOX: '1', HCOM_BUILD_REHEARSAL: '1' };
  for (const line of ['start --as a', 'send -b @a -- hi', 'list', 'events', 'status', 'config', 'hooks', '1 claude']) {
    spawnSync(process.execPath, [join(stagingDirectory, 'main.cjs'), ...line.split(' ')], {
      env,
      cwd: home,
      stdio: 'ignore',
    });
  }
  rmSync(home, { recursive: true });
}
