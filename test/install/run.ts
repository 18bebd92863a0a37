// Installs hcom in every documented way, then tests each installation in a loopback-only network namespace.
import { execFile } from 'node:child_process';
import { chmodSync, cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import manifest from '../../package.json' with { type: 'json' };
import { installClis } from '../real/support/install.ts';
import { runIsolated } from '../real/support/isolate.ts';
import { getTarballPath, listInstallations, nextVersion, nodeRuntimes } from './installations.ts';
import { readManualCommands } from './manual.ts';

const checkout = join(import.meta.dirname, '../..');
const root = mkdtempSync('/var/tmp/hcom install-');
const repository = join(root, 'repository');
const isRoot = process.getuid() === 0;
const nobodyId = 65534;
/** The variables needed to reach the registry. Apart from `PATH`, no other variable is inherited. */
const networkVariables = Object.entries(process.env).filter(([name]) =>
  /^(NODE_EXTRA_CA_CERTS|(https?|no)_proxy|npm_config_registry)$/i.test(name),
);
const env = { ...Object.fromEntries(networkVariables), PATH: process.env.PATH, HOME: join(root, 'home') };

async function run([program, ...args]: string[], options = {}) {
  return (await promisify(execFile)(program, args, { cwd: root, env, timeout: 600_000, ...options })).stdout;
}

async function checkNodes() {
  for (const { label, bin, versions } of nodeRuntimes) {
    const found = await run(['sh', '-c', 'node -v && npm -v'], { env: { ...env, PATH: `${bin}:/usr/bin:/bin` } });
    if (!versions.test(found)) throw new Error(`Expected ${label} in ${bin}. See .ci/install.d/install.sh\n${found}`);
  }
}

/** Copies the working tree into a new repository, and packs it as the current version and as `nextVersion`. */
async function createSources() {
  const files = await run(['git', 'ls-files', '-zco', '--exclude-standard'], { cwd: checkout });
  for (const file of files.split('\0').filter((file) => file && existsSync(join(checkout, file)))) {
    cpSync(join(checkout, file), join(repository, file));
  }
  const runInRepository = (command: string) => run(['sh', '-ec', command], { cwd: repository });
  await runInRepository('git init -q; git add .; git -c user.name=Test -c user.email=test@example.com commit -qm Test');
  symlinkSync(join(checkout, 'node_modules'), join(repository, 'node_modules'));
  const pack = 'npm pack --pack-destination ..';
  await runInRepository(`${pack}; npm pkg set version=${nextVersion}; ${pack}; rm node_modules`);
}

/** Packs the checkout's SQLite binary for prebuild-install, which saves each installation minutes of compiling. */
async function createPrebuild() {
  const library = join(checkout, 'node_modules/better-sqlite3');
  const { version } = JSON.parse(readFileSync(join(library, 'package.json'), 'utf8'));
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  mkdirSync(join(root, 'prebuilds'));
  await run(['tar', 'czf', join(root, 'prebuilds', name), '-C', library, 'build/Release/better_sqlite3.node']);
}

async function installAll() {
  const sources = { REPOSITORY: pathToFileURL(repository).href, TARBALL: getTarballPath(root, manifest.version) };
  const user = isRoot ? { uid: nobodyId, gid: nobodyId } : {};
  if (isRoot) await run(['chown', '-R', `${nobodyId}:${nobodyId}`, root]);
  const installs = listInstallations(root).map(async ({ title, source, env: installationEnv }) => {
    await run(readManualCommands(source), { ...user, env: { ...env, ...installationEnv, ...sources } });
    console.log(`Installed: ${title}`);
  });
  // Wait for every installation before throwing, so that none is still writing when `root` is removed.
  await Promise.allSettled(installs);
  await Promise.all(installs);
  // The tests run in a user namespace, in which root's files belong to an ordinary user.
  if (isRoot) await run(['chown', '-R', '0:0', root]);
  rmSync(repository, { recursive: true });
}

try {
  chmodSync(root, 0o755);
  mkdirSync(env.HOME);
  await checkNodes();
  installClis();
  await Promise.all([createSources(), createPrebuild()]);
  await installAll();
  process.env.HCOM_TEST_INSTALLATIONS = root;
  const vitest = [process.execPath, join(checkout, 'node_modules/vitest/vitest.mjs'), 'run', '--project', 'install'];
  process.exitCode = runIsolated([...vitest, ...process.argv.slice(2)], checkout);
} finally {
  rmSync(root, { recursive: true, force: true });
}
