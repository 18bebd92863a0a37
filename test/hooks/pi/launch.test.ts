import { expect, test } from 'vitest';
import { pi } from '../../../hooks/pi/pi.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { prepareTestLaunch } from '../generic/launch-request.ts';

test('a prompt that starts with @ is not parsed as a file path', async () => {
  const { args } = await prepareTestLaunch(pi, createTestEnvironment(), { args: ['@notes.md'], prompt: '@luna asked' });
  expect(args.slice(2)).toEqual(['--', '@notes.md', ' @luna asked']);
});

test('multi-letter short flags are preserved on resume', () => {
  expect(pi.mergeArgs(['-xt', 'bash', '-ne', 'go'], ['-n', 'review'])).toEqual([
    ...['--exclude-tools', 'bash', '--no-extensions'],
    ...['-n', 'review'],
  ]);
});
