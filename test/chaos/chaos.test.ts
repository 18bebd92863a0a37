import { expect, test } from 'vitest';
import { createTestEnvironment } from '../support/test-environment.ts';
import { runChaos } from './chaos.ts';

test('no message is lost, reordered or duplicated without a crash while the daemon, hooks and senders are killed', {
  timeout: 240_000,
  retry: 0,
}, async () => {
  const result = await runChaos(createTestEnvironment(), {
    seed: 1,
    agents: 4,
    senders: 8,
    messages: 1000,
    messagesPerDaemonKill: 300,
  });
  expect(result).toMatchObject({ lost: 0, reordered: 0, duplicatedWithoutCrash: 0 });
  expect(result.accepted).toBeGreaterThan(900);
  expect(result.kills.daemon).toBeGreaterThan(0);
});
