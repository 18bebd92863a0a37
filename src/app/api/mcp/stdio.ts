import { EventEmitter, once } from 'node:events';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { JSONRPCMessage, RequestId } from '@modelcontextprotocol/sdk/types.js';
import type { CallerProcess } from '../../../core/agents/caller.ts';
import { markStopped } from '../../../core/lifecycle/stop.ts';
import { startDaemon } from '../../../core/runtime/start-daemon.ts';
import { findLiveRun } from '../../../store/agents.ts';
import { type McpClientIdentity, resolveMcpClient, resolveServerOrigin } from '../common/client-identity.ts';
import { createMcpServer } from './server.ts';
import type { McpHost } from './tool.ts';

/** A stdio transport that reports when each result has been written to stdout. */
class ConfirmingTransport extends StdioServerTransport {
  readonly #written = new EventEmitter();

  override async send(message: JSONRPCMessage): Promise<void> {
    const error = await new Promise((resolve) => process.stdout.write(`${JSON.stringify(message)}\n`, resolve));
    if (!error && 'result' in message) this.#written.emit(`result ${message.id}`);
  }

  async waitForReceipt(id: RequestId, signal: AbortSignal): Promise<void> {
    await once(this.#written, `result ${id}`, { signal });
  }
}

/** Serves the parent process until it disconnects. Without `name`, the client joins at its first tool call. */
export async function serveStdio(
  host: McpHost,
  origin: CallerProcess,
  name: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const { runtime } = host;
  let client: McpClientIdentity | undefined;
  const getClient = (): McpClientIdentity => {
    // The daemon may have exited since the last call, and only it wakes the recipients of the client's messages.
    startDaemon(runtime.paths, origin.env);
    client ??= resolveMcpClient(runtime, resolveServerOrigin(runtime.store, origin), name);
    return client;
  };
  if (name !== undefined) getClient();
  const transport = new ConfirmingTransport();
  const server = createMcpServer(host, {
    getClient,
    waitForReceipt: (id, signal) => transport.waitForReceipt(id, signal),
  });
  const disconnected = new Promise((resolve) => {
    process.stdin.once('close', resolve).once('end', resolve);
    process.stdout.on('error', resolve);
    signal.addEventListener('abort', resolve);
  });
  await server.connect(transport);
  await disconnected;
  await server.close();
  // Lets aborted calls release their message leases.
  await yieldToEventLoop();
  if (name === undefined && client?.hasJoined && findLiveRun(runtime.store, client.agent)?.deliveryMode === 'pull') {
    markStopped(runtime.store, client.agent, { by: client.agent.name, reason: 'closed' });
  }
}
