import { expect, test } from 'vitest';
import { createTestEnvironment } from './test-environment.ts';

test('readMessages returns no messages on a timeout, and throws if listen fails', async () => {
  const environment = createTestEnvironment();
  await environment.join('luna');
  expect(await environment.readMessages('luna')).toEqual([]);
  await expect(environment.readMessages('nobody')).rejects.toThrow(/exited 1\nError: /);
});

test('runChecked throws unless the exit code is one of expectedCodes', async () => {
  const environment = createTestEnvironment();
  const args = ['send', '@nobody', '--', 'hi'];
  await expect(environment.runChecked(args)).rejects.toThrow('exited 1');
  expect(await environment.runChecked(args, { expectedCodes: [1] })).toMatchObject({ code: 1 });
});
