import assert from 'node:assert';
import { randomBytes, X509Certificate } from 'node:crypto';
import { unescape as unescapeLeniently } from 'node:querystring';
import { deflateSync, inflateSync } from 'node:zlib';
import { HcomError } from '../../lib/errors.ts';
import type { Invitation } from './membership.ts';

export const publicBroker = 'mqtts://broker.emqx.io:8883';

export const publicBrokerNotice = `No --broker was given, so this relay uses the public broker ${publicBroker}.
It can see each device's IP address, when devices talk to each other, and how much. It can delay or drop packets.
It cannot read or forge messages, names, paths or files. To use your own: hcom relay new --broker URL
`;

const tokenPrefix = 'hcom1_';
const maxTokenBytes = 64 * 1024;
/** Leaves space within `maxTokenBytes` for the other fields. */
const maxCertificateBytes = 60 * 1024;

export function generateRelayKey(): string {
  return randomBytes(32).toString('base64url');
}

/** Separates the credentials from a broker URL, so that `broker` is safe to print. */
export function parseBrokerUrl(input: string): { broker: string; username?: string; password?: string } {
  const url = URL.canParse(input.trim()) ? new URL(input.trim()) : undefined;
  if (!url?.hostname || !/^(mqtt|ws)s?:$/.test(url.protocol)) {
    throw new HcomError('a broker is a URL such as mqtts://host:8883, or one with mqtt://, wss:// or ws://.');
  }
  return {
    broker: `${url.protocol}//${url.host}${url.protocol.startsWith('ws') ? url.pathname : ''}`,
    username: unescapeLeniently(url.username) || undefined,
    password: unescapeLeniently(url.password) || undefined,
  };
}

/** Returns only the certificates in `pem`: a private key in the same file must not end up in a token. */
export function extractCertificates(pem: string, source: string): string {
  const blocks = pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  const certificates = blocks.map(readCertificate);
  if (certificates.length === 0 || certificates.includes(undefined)) {
    throw new HcomError(`${source} contains no valid certificate. --ca takes the CA's certificate as a PEM file.`);
  }
  const text = certificates.join('');
  if (text.length <= maxCertificateBytes) return text;
  throw new HcomError(
    `${source} contains over ${maxCertificateBytes} bytes of certificates, which is too large for a token. ` +
      "Pass only the certificate of the broker's CA.",
  );
}

/** The zlib checksum lets `decodeToken` detect a truncated or mistyped token. */
export function encodeToken({ broker, username, ca, key }: Invitation): string {
  return tokenPrefix + deflateSync(JSON.stringify({ broker, username, ca, key })).toString('base64url');
}

/** Accepts pasted `input`: wrapped over lines, in quotes, or with the surrounding command. */
export function decodeToken(input: string): Invitation {
  const [token = ''] = /hcom1_(?:[\w-]|\r?\n(?=[\w-]))*/.exec(input) ?? [];
  if (token === '') {
    throw new HcomError(
      `a token starts with ${tokenPrefix}. A token from the Rust hcom cannot be used: the two relay protocols are ` +
        'incompatible. Run this hcom on every device, and create a token with: hcom relay new',
    );
  }
  try {
    const json = inflateSync(Buffer.from(token.slice(tokenPrefix.length), 'base64url'), {
      maxOutputLength: maxTokenBytes,
    });
    const { broker, username, ca, key } = JSON.parse(json.toString()) as Invitation;
    assert([username ?? '', ca ?? '', key].every((field) => typeof field === 'string') && /^[\w-]{43}$/.test(key));
    return { broker: parseBrokerUrl(broker).broker, username, ca, key };
  } catch {
    throw new HcomError(
      'the token is truncated or mistyped. Copy it again from a device in the relay: hcom relay token',
    );
  }
}

function readCertificate(block: string): string | undefined {
  try {
    return new X509Certificate(block).toString();
  } catch {
    return undefined;
  }
}
