import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import type { Daemon } from '../../../core/runtime/service.ts';
import { getErrorCode } from '../../../lib/errors.ts';
import { writeListenerStatus } from './address.ts';

const configPollIntervalMs = 1000;

/** Listens on loopback with a plain TCP server. The HTTP modules are imported at the first connection. */
export async function startHttpService(daemon: Daemon): Promise<void> {
  const { paths, config } = daemon.runtime;
  let server: Server | undefined;
  let configuredPort: number | undefined;
  let connectionCount = 0;
  let handlerPromise: Promise<(socket: Socket) => void> | undefined;

  const acceptConnection = (socket: Socket): void => {
    connectionCount++;
    socket.on('error', () => {}).once('close', () => connectionCount--);
    handlerPromise ??= import('./server.ts').then(({ createConnectionHandler }) => createConnectionHandler(daemon));
    daemon.runInBackground(() => handlerPromise?.then((serve) => serve(socket)));
  };
  const applyPortSetting = async (): Promise<void> => {
    const port = config.getNumber('http_port');
    if (server && port === configuredPort) return;
    const hasPortChanged = port !== configuredPort;
    configuredPort = port;
    server?.close();
    server = createServer({ noDelay: true }, acceptConnection);
    try {
      await once(server.listen({ host: '127.0.0.1', port }), 'listening');
      writeListenerStatus(paths, {
        pid: process.pid,
        configuredPort,
        port: (server.address() as AddressInfo).port,
      });
    } catch (error) {
      server = undefined;
      if (hasPortChanged)
        writeListenerStatus(paths, { pid: process.pid, configuredPort, errorCode: getErrorCode(error) });
    }
  };

  // An HTTP request cannot start the daemon, so it keeps running while `http_port` is set.
  daemon.keepAliveWhile(() => connectionCount > 0 || Boolean(configuredPort));
  daemon.signal.addEventListener('abort', () => server?.close());
  daemon.runEvery(configPollIntervalMs, applyPortSetting);
  await applyPortSetting();
}
