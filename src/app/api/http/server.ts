import { timingSafeEqual } from 'node:crypto';
import { createServer } from 'node:http';
import type { Socket } from 'node:net';
import { logError } from '../../../core/runtime/log.ts';
import type { Daemon } from '../../../core/runtime/service.ts';
import { getErrorMessage, HcomError } from '../../../lib/errors.ts';
import { explainStoreError } from '../../../store/open.ts';
import { readHttpToken } from './address.ts';
import { streamEvents } from './event-stream.ts';
import { HttpError, HttpExchange } from './exchange.ts';
import { serveHook } from './hook-route.ts';

type Route = readonly [method: string, path: RegExp, serve: (exchange: HttpExchange) => Promise<void>];

const routes: readonly Route[] = [
  ['POST', /^\/hooks\/[\w-]+$/, serveHook],
  ['GET', /^\/events$/, streamEvents],
  ['POST', /^\/send$/, async (exchange) => (await import('./command-routes.ts')).serveSend(exchange)],
  ['GET', /^\/list$/, async (exchange) => (await import('./command-routes.ts')).serveList(exchange)],
  ['POST', /^\/mcp$/, async (exchange) => (await import('./mcp-route.ts')).serveMcp(exchange)],
];

/** Idle timeout for a connection that has not yet sent a valid token. */
const unauthenticatedTimeoutMs = 10_000;
/** Longer than clients' own idle timeouts, so that the server never closes a connection that is being reused. */
const keepAliveTimeout = 120_000;
const tokenCheckIntervalMs = 1000;

export function createConnectionHandler(daemon: Daemon): (socket: Socket) => void {
  const { runtime } = daemon;
  const openExchanges = new Set<HttpExchange>();
  const server = createServer({ keepAliveTimeout }, (request, response) => {
    const exchange = new HttpExchange(runtime, request, response);
    openExchanges.add(exchange);
    response.once('close', () => openExchanges.delete(exchange));
    routeRequest(exchange).catch((error) => sendErrorResponse(exchange, error));
  });
  server.timeout = unauthenticatedTimeoutMs;
  // Close open streams and waits when their token is replaced.
  daemon.runEvery(tokenCheckIntervalMs, () => {
    for (const exchange of openExchanges) if (!hasValidToken(exchange)) exchange.response.destroy();
  });
  return (socket) => void (socket.destroyed || server.emit('connection', socket));
}

async function routeRequest(exchange: HttpExchange): Promise<void> {
  const { request, response, url } = exchange;
  authorizeRequest(exchange);
  request.socket.setTimeout(0);
  const [method, , serve] = routes.find(([, path]) => path.test(url.pathname)) ?? [];
  if (!method || !serve) {
    throw new HttpError(404, 'unknown path. Use /send, /list, /events, /hooks/CLI or /mcp.');
  }
  if (method === request.method) return serve(exchange);
  response.setHeader('Allow', method);
  throw new HttpError(405, `${url.pathname} requires the ${method} method.`);
}

/** The Host and Origin checks block web pages, which can reach loopback cross-origin or through DNS rebinding. */
function authorizeRequest(exchange: HttpExchange): void {
  if (!/^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i.test(exchange.getHeader('host') ?? '')) {
    throw new HttpError(403, 'the host must be 127.0.0.1 or localhost.');
  }
  if (exchange.getHeader('origin') || (exchange.getHeader('sec-fetch-site') ?? 'none') !== 'none') {
    throw new HttpError(403, 'requests from web pages are refused.');
  }
  if (hasValidToken(exchange)) return;
  throw new HttpError(401, "send the header 'Authorization: Bearer TOKEN', with the token from: hcom hub url");
}

function hasValidToken(exchange: HttpExchange): boolean {
  const token = Buffer.from(readHttpToken(exchange.runtime.paths) ?? '');
  const providedToken = Buffer.from(/^Bearer +(\S+)$/i.exec(exchange.getHeader('authorization') ?? '')?.[1] ?? '');
  return token.length > 0 && providedToken.length === token.length && timingSafeEqual(providedToken, token);
}

function sendErrorResponse(exchange: HttpExchange, thrown: unknown): void {
  const { runtime, response, signal } = exchange;
  const error = explainStoreError(thrown, () => runtime.paths.database);
  if (signal.aborted) return;
  const status = error instanceof HttpError ? error.status : error instanceof HcomError ? 400 : 500;
  if (status === 500) logError(runtime.paths, 'http', error);
  if (response.headersSent) response.destroy();
  else {
    response.setHeader('Connection', 'close');
    exchange.reply(status, `${JSON.stringify({ error: getErrorMessage(error) })}\n`);
  }
}
