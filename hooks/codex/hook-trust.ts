import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { LaunchRequest } from '../agent-cli.ts';
import { readIfPresent, writeFileIfChanged } from '../common/files.ts';
import { asObject, asObjectArray, type JsonObject, parseJsonObject } from '../common/json.ts';

/** Returns a `hooks.state` value that trusts only the hooks in `flags` that run `command`. */
export async function resolveHookTrust(
  command: string,
  flags: readonly string[],
  request: LaunchRequest,
): Promise<JsonObject> {
  const executable = realpathSync(request.executable);
  // npm gives the files of every version the same mtime, so the cache key uses ctime.
  const { ctimeMs, size } = statSync(executable);
  const key = createHash('sha256')
    .update(JSON.stringify([executable, ctimeMs, size, flags]))
    .digest('hex');
  const cachePath = join(request.cliDirectory, `hook-trust-${key.slice(0, 16)}.json`);
  const cachedTrust = parseJsonObject(readIfPresent(cachePath) ?? '');
  if (Object.keys(cachedTrust).length > 0) return cachedTrust;

  const hcomHooks = (await listHooks(flags, request)).filter(
    (hook) => hook.source === 'sessionFlags' && hook.command === command,
  );
  if (hcomHooks.length === 0) {
    throw new Error(`${request.executable} did not load hcom's hooks. Update it: npm install -g @openai/codex`);
  }
  const trust = Object.fromEntries(hcomHooks.map((hook) => [hook.key, { trusted_hash: hook.currentHash }]));
  writeFileIfChanged(cachePath, JSON.stringify(trust));
  return trust;
}

/** Queries a short-lived app server. A temporary CODEX_HOME keeps it from using or changing the user's config. */
async function listHooks(
  flags: readonly string[],
  { executable, env, cliDirectory }: LaunchRequest,
): Promise<JsonObject[]> {
  mkdirSync(cliDirectory, { recursive: true, mode: 0o700 });
  const home = mkdtempSync(join(cliDirectory, 'probe-'));
  const { execa } = await import('../../src/lib/process/execa.ts');
  const server = execa(executable, [...flags, '-c', 'features.plugins=false', 'app-server'], {
    cwd: home,
    env: { ...env, CODEX_HOME: home },
    stderr: 'ignore',
    timeout: 20_000,
  });
  const send = (message: JsonObject): boolean => server.stdin.write(`${JSON.stringify(message)}\n`);
  try {
    send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'hcom', version: '1' } } });
    for await (const line of createInterface({ input: server.stdout })) {
      const { id, result } = parseJsonObject(line);
      if (id === 2) return asObjectArray(asObject(result).data).flatMap((directory) => asObjectArray(directory.hooks));
      if (id !== 1) continue;
      send({ method: 'initialized' });
      send({ id: 2, method: 'hooks/list', params: { cwds: [home] } });
    }
    return [];
  } finally {
    server.stdout.resume();
    server.kill();
    await server;
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  }
}
