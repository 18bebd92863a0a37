import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import type { TestEnvironment } from './test-environment.ts';

export function getAddressPath(environment: TestEnvironment) {
  return join(environment.home, '.hcom/run', `links${environment.state.replaceAll('/', '%/')}@`);
}

export function readAddress(environment: TestEnvironment) {
  const text = readFileSync(getAddressPath(environment), 'utf8');
  const [port, clientToken, serverToken, key] = /_port=(\S+) _knock=(\S+) _answer=(\S+) _key=(\S+)/.exec(text).slice(1);
  return { port: Number(port), clientToken, serverToken, key, pid: Number(/"pid":(\d+)/.exec(text)[1]) };
}

/** Runs a short command over the shim's protocol, without the cost of starting bash. Returns its exit code. */
export function sendDaemonRequest({ port, clientToken, key }: ReturnType<typeof readAddress>, args: string[]) {
  return new Promise<number>((resolve, reject) => {
    const socket = connect({ port, host: '127.0.0.1', noDelay: true });
    let reply = '';
    socket.write(`hcom2${clientToken}`);
    socket.once('data', () => {
      socket.write(`${['', key, '/', process.pid, process.ppid, 't', '', args.length, ...args].join('\0')}\0`);
      socket.on('data', (bytes) => {
        reply += bytes;
        if (/^p|x\d{9}$/.test(reply)) socket.destroy();
      });
    });
    socket
      .on('error', reject)
      .on('close', () => resolve(reply.startsWith('p') ? 0 : Number(/x(\d{9})$/.exec(reply)?.[1] ?? -1)));
  });
}
