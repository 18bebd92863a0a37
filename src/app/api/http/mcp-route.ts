import type { ServerResponse } from 'node:http';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import {
  CancelledNotificationSchema,
  isJSONRPCRequest,
  type JSONRPCMessage,
  JSONRPCMessageSchema,
  type JSONRPCRequest,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/sdk/types.js';
import { type McpClientIdentity, resolveMcpClient } from '../common/client-identity.ts';
import { createMcpServer } from '../mcp/server.ts';
import { HttpError, type HttpExchange } from './exchange.ts';
import { resolveRequestIdentity } from './request-identity.ts';

/** In-flight requests, keyed by agent name and JSON-RPC id. */
const pendingRequests = new Map<string, ServerResponse>();

/**
 * Stateless Streamable HTTP: one message per request and one per response, so a client survives a daemon restart.
 * The SDK's HTTP transport loads the `fetch` classes, which would exceed the daemon's 80 MB memory budget.
 */
export async function serveMcp(exchange: HttpExchange): Promise<void> {
  const { runtime, response } = exchange;
  const { origin, name } = resolveRequestIdentity(exchange);
  if (name === undefined && !origin.env.HCOM_PROCESS_ID) {
    throw new HttpError(400, 'missing agent name. Use /mcp?as=NAME');
  }
  const message = await readJsonRpcMessage(exchange);
  const client = resolveMcpClient(runtime, origin, name);
  const getRequestKey = (id: unknown): string => `${client.agent.name} ${id}`;
  if (isJSONRPCRequest(message)) {
    const key = getRequestKey(message.id);
    pendingRequests.set(key, response);
    response.once('close', () => pendingRequests.get(key) === response && pendingRequests.delete(key));
    return handleJsonRpcRequest(exchange, client, message);
  }
  // A cancellation arrives in a separate HTTP request. The cancelled call must not consume messages afterwards.
  const cancellation = CancelledNotificationSchema.safeParse(message).data;
  if (cancellation) pendingRequests.get(getRequestKey(cancellation.params.requestId))?.destroy();
  response.writeHead(202).end();
}

async function readJsonRpcMessage(exchange: HttpExchange): Promise<JSONRPCMessage> {
  const { data: message } = JSONRPCMessageSchema.safeParse(await exchange.readJsonBody());
  if (!message) throw new HttpError(400, 'the body must be one JSON-RPC message.');
  const version = exchange.getHeader('mcp-protocol-version');
  const isNegotiating = isJSONRPCRequest(message) && message.method === 'initialize';
  if (isNegotiating || !version || SUPPORTED_PROTOCOL_VERSIONS.includes(version)) return message;
  throw new HttpError(
    400,
    `unsupported MCP version ${version}. Use one of: ${SUPPORTED_PROTOCOL_VERSIONS.join(', ')}.`,
  );
}

/** Creates one MCP server per request. Closing that server cancels the request. */
async function handleJsonRpcRequest(
  exchange: HttpExchange,
  client: McpClientIdentity,
  request: JSONRPCRequest,
): Promise<void> {
  const { runtime, signal } = exchange;
  const server = createMcpServer(
    { runtime, isInDaemon: true },
    { getClient: () => client, waitForReceipt: () => exchange.waitUntilSent() },
  );
  const [clientTransport, serverTransport] = InMemoryTransport.createLinkedPair();
  clientTransport.onmessage = (reply) => 'method' in reply || exchange.reply(200, JSON.stringify(reply));
  signal.addEventListener('abort', () => void server.close());
  await server.connect(serverTransport);
  if (!signal.aborted) await clientTransport.send(request);
}
