import type { HookEventBody } from '../hook-event.ts';

export function isUsageLimit(error: string): boolean {
  return /\b(429|402)\b|rate.?limit|usage.?limit|quota|RESOURCE_EXHAUSTED|too many requests/i.test(error);
}

export function createTurnFailure(error: string): HookEventBody {
  return { kind: 'turn-failed', error, isUsageLimit: isUsageLimit(error) };
}
