import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { stringify } from 'smol-toml';
import { parseJsonLines, type TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

export function writeTextFile(path: string, content: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/** Writes `hooks/hooks.toml` under `directory`. An entry's `run` becomes its script, `NAME.sh`. */
export function writeHooks(directory: string, scripts: Record<string, unknown>[], otherSections = {}) {
  const hooks = scripts.map(({ run, ...entry }) => {
    if (run !== undefined) writeTextFile(join(directory, 'hooks', `${entry.name}.sh`), `${run}\n`);
    return { script: `${entry.name}.sh`, timeout_secs: 30, ...entry };
  });
  writeTextFile(join(directory, 'hooks/hooks.toml'), stringify({ hooks, ...otherSections }));
}

/** Returns a script (`run`) that records its stdin, and functions that read the recorded inputs. */
export function createInputRecorder(environment: TestEnvironment) {
  const path = join(environment.root, 'inputs.jsonl');
  const read = () => {
    const lines = existsSync(path) ? readFileSync(path, 'utf8') : '';
    return parseJsonLines(lines.slice(0, lines.lastIndexOf('\n') + 1));
  };
  const waitForInputs = (count: number) =>
    waitUntil(() => read().length >= count && read(), { describe: () => JSON.stringify(read()) });
  return { run: `cat /dev/stdin >>'${path}'`, read, waitForInputs };
}

/** Starts a loopback server that records the requests that it accepts. With `status` 0, it never responds. */
export async function startWebhookServer(environment: TestEnvironment, tls?: { cert: Buffer; key: Buffer }) {
  const state = { url: '', status: 200, reply: 'ok', attempts: 0, requests: [] };
  const server = (tls ? createTlsServer(tls) : createServer()).on('request', async (request, response) => {
    const body = JSON.parse(await text(request));
    state.attempts++;
    if (state.status === 200) state.requests.push({ method: request.method, headers: request.headers, body });
    if (state.status) response.writeHead(state.status).end(state.reply);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  state.url = `${tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}/secret-path`;
  environment.onClose(() => server.close().closeAllConnections());
  return state;
}

export async function readHookLog(environment: TestEnvironment, ...args: string[]) {
  return parseJsonLines(await environment.hcom('hooks', 'log', '--json', ...args)).map(({ text }) => text);
}

export function waitForHookLogEntry(environment: TestEnvironment, hook: string) {
  return waitUntil(async () => (await readHookLog(environment, hook)).at(-1));
}

export function getDenialReason({ reply }) {
  return reply.hookSpecificOutput?.permissionDecisionReason;
}
