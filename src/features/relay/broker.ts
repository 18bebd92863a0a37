import { randomBytes } from 'node:crypto';
import type { Socket } from 'node:net';
import mqtt, { type IClientOptions, type MqttClient } from 'mqtt';
import { getErrorCode, getErrorMessage, HcomError } from '../../lib/errors.ts';
import type { Membership } from './membership.ts';

/** The broker discards larger packets, so another client cannot make the daemon buffer them. */
const maxBufferedBytes = 1024 * 1024;
/** Twice the heartbeat interval, so heartbeats satisfy the broker's keepalive without pings. */
const keepaliveSeconds = 30;
const authFailureCodes = ['4', '5', '134', '135'];

/** Connects without automatic reconnection: each connection is a separate relay session. */
export async function connectToBroker(membership: Membership, will?: IClientOptions['will']): Promise<MqttClient> {
  const { broker, username, password, ca } = membership;
  const options: IClientOptions = {
    protocolVersion: 5,
    clientId: `hcom${randomBytes(9).toString('hex')}`,
    username: username ?? (password && 'hcom'),
    password,
    ca,
    will,
    keepalive: keepaliveSeconds,
    connectTimeout: 10_000,
    reconnectPeriod: 0,
    queueQoSZero: false,
    // The cache's 65,536 buffers would cost the daemon several megabytes.
    writeCache: false,
    properties: { maximumPacketSize: maxBufferedBytes },
  };
  try {
    const client = await mqtt.connectAsync(broker, options, false);
    (client.stream as Partial<Socket>).setNoDelay?.(true);
    // On a slow link a ping would queue behind a large message and time out. Any packet proves the broker is alive.
    if (client.keepalive >= keepaliveSeconds) client.on('message', () => client.reschedulePing(true));
    return client;
  } catch (cause) {
    throw new HcomError(formatConnectError(broker, cause), { cause });
  }
}

function formatConnectError(broker: string, error: unknown): string {
  const code = getErrorCode(error);
  const detail = getErrorMessage(error).trim() || code;
  if (authFailureCodes.includes(code)) return `${broker} refused the user name or password. Give it with --password.`;
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return `the certificate of ${broker} is for another host (${detail}). Use the certificate's host name in the URL.`;
  }
  if (/CERT|SIGNATURE/.test(code)) {
    return `the certificate of ${broker} is not trusted (${detail}). For a private CA, give its certificate with --ca.`;
  }
  return `cannot connect to ${broker} (${detail}). Check the address, and that a broker for MQTT 5 runs there.`;
}
