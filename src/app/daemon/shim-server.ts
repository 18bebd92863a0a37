import { timingSafeEqual } from 'node:crypto';
import type { Socket } from 'node:net';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { createRequestId } from '../../store/idempotency-keys.ts';
import { NeedsOwnProcessError } from '../cli/context.ts';
import { dispatchCommand } from '../cli/dispatch.ts';
import { type HandshakeSecrets, parseForwardedVariables } from './address.ts';
import { ShimConnection } from './shim-connection.ts';
import { createShimContext, type ShimRequest } from './shim-context.ts';

const protocolPrefix = 'hcom2';
const handshakeTimeoutMs = 5000;
const maxRequestBytes = 40 * 1024 * 1024;
/** An empty field, the key, the cwd, two pids, the stdin mode, the forwarded variables, and the argument count. */
const headerFieldCount = 8;

/** Handles one shim connection, from handshake to exit code. Closes an unauthenticated one without a response. */
export async function handleShimConnection(
  socket: Socket,
  runtime: RuntimeContext,
  secrets: HandshakeSecrets,
): Promise<void> {
  const connection = new ShimConnection(socket);
  const handshakeTimer = setTimeout(() => socket.destroy(), handshakeTimeoutMs);
  const request = await readShimRequest(socket, connection, secrets).catch(() => undefined);
  clearTimeout(handshakeTimer);
  // When the connection closes, the shim runs the command in a Node process.
  if (!request) return void socket.destroy();
  try {
    // The daemon is about to restart. Until then, a new process opens the current file.
    if (runtime.store.isReplaced()) throw new NeedsOwnProcessError();
    connection.sendExit(await dispatchCommand(createShimContext(socket, connection, runtime, request)));
  } catch (error) {
    connection.queueFrame('n');
    connection.flush();
    if (!(error instanceof NeedsOwnProcessError)) throw error;
  }
}

async function readShimRequest(
  socket: Socket,
  connection: ShimConnection,
  secrets: HandshakeSecrets,
): Promise<ShimRequest | undefined> {
  const expectedGreeting = protocolPrefix + secrets.clientToken;
  if (!matchesSecret(await connection.readBytes(expectedGreeting.length, { canForceAck: false }), expectedGreeting))
    return undefined;
  const requestId = createRequestId();
  socket.write(secrets.serverToken + requestId);
  const fields = await connection.readFields(isCompleteRequest, maxRequestBytes);
  const [, key = '', cwd = '/', pid, parentPid, stdin = '', joinedVariables = '', , ...argv] = fields;
  const env = matchesSecret(Buffer.from(key), secrets.requestKey) && parseForwardedVariables(argv[0], joinedVariables);
  if (!env) return undefined;
  const isStdinTerminal = stdin === 't';
  const input = stdin === '' || isStdinTerminal ? undefined : await connection.readBytes(Number(stdin));
  return { argv, env, cwd, pid: Number(pid), parentPid: Number(parentPid), requestId, isStdinTerminal, input };
}

function isCompleteRequest(fields: readonly string[]): boolean {
  return fields.length === headerFieldCount + Number(fields[headerFieldCount - 1]);
}

function matchesSecret(received: Buffer, secret: string): boolean {
  return received.length === secret.length && timingSafeEqual(received, Buffer.from(secret));
}
