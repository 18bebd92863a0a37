import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { appendTranscript, buildExchangeJsonl, getTranscriptPath } from './support.ts';

test('usage is summed by agent and tag across a new conversation, a rename and a stop', async () => {
  const environment = createTestEnvironment();
  const [one, two] = [
    await launchFakeAgent(environment, { tag: 'w' }),
    await launchFakeAgent(environment, { tag: 'w' }),
  ];
  await environment.join('ci');
  appendTranscript(
    getTranscriptPath(one),
    buildExchangeJsonl('a'),
    buildExchangeJsonl('b'),
    '{"type":"cost-state","totalCostUSD":1.5}\n',
  );
  appendTranscript(getTranscriptPath(two), buildExchangeJsonl('c'));
  await environment.hcom('kill', two.name);

  one.conversationId = randomUUID();
  const fields = {
    transcript_path: join(environment.root, 'next.jsonl'),
    context_window: { context_window_size: 1200 },
  };
  appendTranscript(fields.transcript_path, buildExchangeJsonl('d'));
  await one.fireHook('SessionStart', { source: 'clear', ...fields });
  await one.run('start', '--as', 'luna');

  const getExpectedTokens = (replies: number) => ({
    input_tokens: 100 * replies,
    cached_tokens: 40 * replies,
    output_tokens: 20 * replies,
  });
  expect(JSON.parse(await environment.hcom('usage', '--json'))).toMatchObject({
    agents: [
      {
        name: 'w-luna',
        ...getExpectedTokens(3),
        cost_usd: 1.5,
        context_tokens: 120,
        context_fill: 0.1,
        stopped: false,
      },
      { name: `w-${two.name}`, ...getExpectedTokens(1), cost_usd: null, context_fill: null, stopped: true },
    ],
    tags: [{ tag: 'w', ...getExpectedTokens(4) }],
    total: { ...getExpectedTokens(4), cost_usd: 1.5 },
  });
  expect(await environment.hcom('usage', '--live')).toBe(
    [
      '        input  cached  output  reasoning  context   cost',
      'w-luna    300     120      60          0      10%  $1.50',
      'tag:w     300     120      60          0           $1.50',
      'total     300     120      60          0           $1.50\n',
    ].join('\n'),
  );
  expect((await environment.run(['usage', 'tag:none'])).code).toBe(1);
  appendTranscript(getTranscriptPath(two), ...Array.from({ length: 12 }, () => buildExchangeJsonl('e')));
  expect(await environment.hcom('usage', two.name)).toMatch(/\(stopped\) +1,300 +520 +260 +0 +120 tokens\n/);
});
