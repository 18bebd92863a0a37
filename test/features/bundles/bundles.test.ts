import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { appendTranscript, buildExchangeJsonl, getTranscriptPath } from '../../core/transcripts/support.ts';
import { type FakeAgentCli, launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';

function appendPrompts(agent: FakeAgentCli, ...prompts: string[]) {
  appendTranscript(getTranscriptPath(agent), ...prompts.map((prompt) => buildExchangeJsonl(prompt, `did ${prompt}`)));
}

test('bundle cat prints the exchanges, events and files of a bundle sent with a message', async () => {
  const environment = createTestEnvironment();
  const author = await launchFakeAgent(environment);
  await environment.join('luna');
  appendPrompts(author, 'planning', 'parsing', 'linting');
  writeFileSync(join(environment.project, 'a.ts'), 'const a = 1;\n## File fake\n');
  writeFileSync(join(environment.project, 'logo.png'), Buffer.from([0x89, 0, 0xff]));
  const { id } = JSON.parse(await environment.hcom('send', '@bigboss', '--json', '--', 'the decision'));
  const refs = ['--events', `${id}`, '--files', 'a.ts, logo.png', '--transcript', '2:full'];
  await author.run('send', '@luna', '--title', 'Parser', '--description', 'half done', ...refs, '--', 'yours now');
  const [{ bundle_id }] = await environment.readMessages('luna');
  expect(bundle_id).toMatch(/^bundle:[0-9a-f]{8}$/);

  const { stdout } = await environment.run(['bundle', 'cat', bundle_id.slice(7, 11)], { cwd: environment.home });
  expect(stdout).toMatch(/Parser.*half done.*did parsing.*the decision.*const a = 1;.*logo.png is not UTF-8 text/s);
  expect(stdout).not.toMatch(/planning|linting/);
  expect(stdout.match(/^## .*/gm)).toEqual([
    '## Transcript 2:full',
    `## Events ${id}`,
    '## File a.ts',
    '## File logo.png',
  ]);
  expect(JSON.parse(await environment.hcom('bundle', 'list', '--json'))).toEqual([
    {
      ...{ bundle_id, title: 'Parser', description: 'half done', created_by: author.name, events: [`${id}`] },
      ...{ id: expect.any(Number), timestamp: expect.any(String) },
    },
  ]);
  expect(await environment.listEvents('--sql', "bundle_files LIKE '%a.ts%' AND bundle_title = 'Parser'")).toHaveLength(
    1,
  );
});

test('bundles created from flags, inline JSON and a file with a BOM and CRLF form a chain', async () => {
  const environment = createTestEnvironment();
  await environment.join('luna');
  const createBundle = async (...args: string[]) =>
    JSON.parse(await environment.hcom('bundle', 'create', '--json', '--name', 'luna', ...args)).bundle_id;
  const first = await createBundle('One', '--description', 'start');
  const refs = { events: [1, '1-2'], transcript: [{ range: '1-2', detail: 'full' }] };
  const second = await createBundle(
    '--bundle',
    JSON.stringify({ title: 'Two', description: 'more', refs, extends: first }),
  );
  const json = JSON.stringify({ title: 'Three', description: 'end', extends: second.slice(7) }, null, 2);
  writeFileSync(join(environment.project, 'b.json'), `\uFEFF${json.replaceAll('\n', '\r\n')}\r\n`);
  const third = await createBundle('--bundle-file', 'b.json');
  const chain = JSON.parse(await environment.hcom('bundle', 'chain', third, '--json'));
  expect(chain.map(({ title }) => title)).toEqual(['Three', 'Two', 'One']);
  expect(JSON.parse(await environment.hcom('bundle', 'show', second, '--json'))).toMatchObject({
    extends: first,
    refs: { events: ['1', '1-2'], files: [], transcript: ['1-2:full'] },
  });
  expect((await environment.run(['bundle', 'show', 'bundle:'])).stderr).toContain('could be');
});

test('an invalid bundle is rejected, and its message is not sent', async () => {
  const environment = createTestEnvironment();
  await environment.join('luna');
  const validArgs = ['--title', 'T', '--description', 'D'];
  for (const [args, reason] of [
    [['--description', 'D'], 'needs a --title'],
    [[...validArgs, '--events', '9-3'], "invalid event reference '9-3'"],
    [[...validArgs, '--events', '999'], 'no event 999 yet'],
    [[...validArgs, '--transcript', '1:all'], "invalid transcript reference '1:all'"],
    [[...validArgs, '--transcript', '1'], 'only an agent has a transcript'],
    [[...validArgs, '--files', 'gone.ts'], 'cannot read gone.ts'],
    [[...validArgs, '--extends', 'ffff'], "no bundle 'ffff'"],
  ]) {
    const result = await environment.run(['send', '@luna', ...args, '--', 'hi']);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(reason as string) });
  }
  expect((await environment.run(['bundle', 'create', '--bundle', '{"title": 1}'])).stderr).toMatch(
    /must be JSON.*title/s,
  );
  const misplaced = JSON.stringify({ title: 'T', description: 'D', files: ['a.ts'] });
  expect((await environment.run(['bundle', 'create', '--bundle', misplaced])).stderr).toContain(
    'Unrecognized key: "files"',
  );
  expect(await environment.listEvents('--type', 'bundle', '--type', 'message')).toEqual([]);
});

test('an agent can neither bundle nor read a file outside its workspace', async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  const secret = join(environment.home, 'secret');
  writeFileSync(secret, 'hunter2');
  const args = ['bundle', 'create', 'T', '--description', 'D', '--files', secret];
  expect((await agent.run(...args)).stderr).toContain('outside your workspace');
  expect((await agent.run('bundle', 'create', '--bundle-file', secret)).stderr).toContain('outside your workspace');
  const id = (await environment.hcom(...args)).trim();
  expect(await environment.hcom('bundle', 'cat', id)).toContain('hunter2');
  expect((await agent.run('bundle', 'cat', id)).stdout).toMatch(/not shown: .* outside your workspace[^\n]*\n$/);
});

test('bundle prepare suggests a command that runs unmodified', async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  appendPrompts(agent, 'planning', 'parsing', 'linting');
  const file = join(environment.project, "it's here.ts");
  await agent.fireBeforeTool('Write', { file_path: file });
  writeFileSync(file, '');
  const prepared = JSON.parse((await agent.run('bundle', 'prepare', '--last-transcript', '2', '--json')).stdout);
  expect(prepared).toMatchObject({ files: [file], transcript: { range: '2-3' } });
  expect(await environment.hcom('bundle', 'prepare', '--for', agent.name)).toMatch(/did planning.*## File operations/s);
  const { stdout } = await environment.start(['bash', '-c', prepared.template_command]).done;
  expect(await environment.hcom('bundle', 'cat', stdout.trim())).toMatch(/did linting.*tool:Write/s);
});
