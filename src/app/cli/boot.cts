// Runs command.js from the V8 code cache that the build wrote, because compilation would dominate startup time.
// Another Node version rejects the cache and compiles the source.
const { readFileSync, writeFileSync } = require('node:fs') as typeof import('node:fs');
const { Script } = require('node:vm') as typeof import('node:vm');

const filename = `${__dirname}/command.js`;
const cachePath = `${filename}.cache`;
const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData: readFileSync(cachePath) });
// The build runs the common commands with this variable set, so that the cache includes the functions they call.
if (process.env.HCOM_BUILD_REHEARSAL) process.on('exit', () => writeFileSync(cachePath, script.createCachedData()));
script.runInThisContext()(require, filename, __dirname, (name: string) => import(name), requireLazily);

/** Defers loading a Node module that takes milliseconds to load, and that most commands import but never call. */
function requireLazily(name: string): object {
  return new Proxy({}, { get: (_, key) => require(name)[key] });
}
