import { once } from 'node:events';
import { request } from 'node:http';
import { type AddressInfo, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import type { TestEnvironment } from '../../../support/test-environment.ts';

/** Creates an authenticated client for the daemon's HTTP endpoint. */
export async function createHttpClient(environment: TestEnvironment) {
  const { url, token } = JSON.parse(await environment.hcom('hub', 'url', '--json'));
  const authorization = `Bearer ${token}`;
  const open = (path: string, body?: unknown, headers = {}) =>
    request(url + path, {
      method: body === undefined ? 'GET' : 'POST',
      headers: { authorization, ...headers },
      agent: false,
    })
      .on('error', () => {})
      .end(typeof body === 'string' ? body : JSON.stringify(body));
  const call = async (path: string, body?: unknown, headers = {}) => {
    const [response] = await once(open(path, body, headers), 'response');
    return { status: response.statusCode, body: JSON.parse(await text(response)) };
  };
  return { url, token, authorization, open, call };
}

/** Binds a loopback port until `close` is called. */
export async function reservePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: String((server.address() as AddressInfo).port), close: () => once(server.close(), 'close') };
}

export async function findFreePort() {
  const { port, close } = await reservePort();
  await close();
  return Number(port);
}
