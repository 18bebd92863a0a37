import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { version } from '../../core/runtime/package.ts';
import { Backoff } from '../../lib/async/backoff.ts';
import { readAtMost } from '../../lib/async/read-stream.ts';
import { getErrorCode, getErrorMessage } from '../../lib/errors.ts';
import type { Webhook } from './user-hook.ts';

const maxResponseBytes = 1024 * 1024;
const initialBackoffMs = 100;

/** Sends `payload` and returns the response body. Throws after `webhook.retries` retries have failed. */
export async function callWebhook(webhook: Webhook, payload: object): Promise<string> {
  const body = JSON.stringify(payload);
  const backoff = new Backoff({ initialMs: initialBackoffMs });
  for (let attempt = 0; ; attempt++) {
    try {
      return await sendRequest(webhook, body);
    } catch (error) {
      // Show only the host: the path of a webhook URL is often a secret.
      if (attempt === webhook.retries)
        throw new Error(`${new URL(webhook.url).host}: ${formatRequestError(webhook, error)}`);
      await sleep(backoff.takeDelayMs());
    }
  }
}

/** Avoids `fetch`, which would use a fifth of the daemon's memory and follow redirects with the user's headers. */
async function sendRequest({ url, method, headers, timeoutMs, caPath }: Webhook, body: string): Promise<string> {
  const client = new URL(url).protocol === 'https:' ? await import('node:https') : await import('node:http');
  const signal = AbortSignal.timeout(timeoutMs);
  const defaultHeaders = { 'Content-Type': 'application/json', 'User-Agent': `hcom/${version}` };
  const outgoing = client.request(url, {
    method,
    headers: { ...defaultHeaders, ...headers, 'Content-Length': Buffer.byteLength(body) },
    ca: caPath && (await readFile(caPath)),
    signal,
  });
  const [response] = (await once(outgoing.on('error', () => {}).end(body), 'response')) as [IncomingMessage];
  const responseBody = await readAtMost(response, maxResponseBytes);
  if (Math.floor((response.statusCode ?? 0) / 100) !== 2) throw new Error(`HTTP ${response.statusCode}`);
  return new TextDecoder().decode(responseBody);
}

function formatRequestError({ timeoutMs }: Webhook, error: unknown): string {
  const code = getErrorCode(error);
  const detail = getErrorMessage(error).trim() || code;
  if (code === 'ABORT_ERR') return `no reply in ${timeoutMs / 1000}s`;
  const isUnknownIssuer = /SELF_SIGNED|ISSUER|LEAF_SIGNATURE/.test(code);
  return isUnknownIssuer ? `${detail}. For a private CA, name the file of its certificate with the key ca` : detail;
}
