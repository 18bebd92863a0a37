import { createHash } from 'node:crypto';

export function computeDigest(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 32);
}
