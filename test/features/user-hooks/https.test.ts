import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { createCertificate } from '../../app/api/http/certificate.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { getDenialReason, startWebhookServer, writeHooks } from './support.ts';

test('an HTTPS webhook receives calls and batches only if its certificate verifies against ca', async () => {
  const environment = createTestEnvironment();
  const { ca, cert, key } = createCertificate(environment);
  const server = await startWebhookServer(environment, { cert: readFileSync(cert), key: readFileSync(key) });
  const common = { trigger: 'pre_tool', url: server.url, retries: 0, ca: relative(`${environment.state}/hooks`, ca) };
  writeHooks(environment.state, [], {
    webhooks: [
      { ...common, name: 'verified', matcher: 'A' },
      { ...common, name: 'unknown', matcher: 'B', ca: undefined },
      { ...common, name: 'misnamed', matcher: 'C', url: server.url.replace('127.0.0.1', 'localhost') },
      { ...common, name: 'lost', matcher: 'D', ca: 'lost.pem' },
    ],
    async_webhooks: [{ ...common, name: 'batched', matcher: 'E', flush_interval_ms: 0 }],
  });
  const agent = await launchFakeAgent(environment);
  await environment.getDaemonPid();
  const getSystemMessage = async (tool: string) => (await agent.fireBeforeTool(tool, {})).reply.systemMessage;

  expect(await getSystemMessage('B')).toMatch(/'unknown' failed: .*certificate.*with the key ca$/);
  expect(await getSystemMessage('C')).toMatch(/'misnamed' failed: .*does not match certificate/);
  expect(await getSystemMessage('D')).toMatch(/'lost' failed: .*no such file.*lost.pem/);
  expect(server.attempts).toBe(0);

  server.reply = 'deny: over TLS';
  expect(getDenialReason(await agent.fireBeforeTool('A', {}))).toContain('over TLS');
  await agent.fireBeforeTool('E', {});
  await waitUntil(() => server.requests.length === 2);
  expect(server.requests[1].body.events).toMatchObject([{ hook_name: 'batched', context: { tool_name: 'E' } }]);
});
