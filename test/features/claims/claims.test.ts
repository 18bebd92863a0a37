import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import { matchesPathPattern, parsePathPattern } from '../../../src/features/claims/path-pattern.ts';
import { type FakeAgentCli, launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

async function getWriteDenial(agent: FakeAgentCli, path: string, fields = {}) {
  const { reply } = await agent.fireBeforeTool('Write', { file_path: join(agent.environment.project, path) }, fields);
  return reply.hookSpecificOutput?.permissionDecisionReason;
}

test("a claim denies other agents' edits, matched by real path, until it is released", async () => {
  const environment = createTestEnvironment();
  const [holder, other] = [await launchFakeAgent(environment, { tag: 'api' }), await launchFakeAgent(environment)];
  symlinkSync('src/a.ts', join(environment.project, 'alias'));
  const claimed = await holder.run('claim', 'src', '*.md', '--reason', 'moving things');
  expect(claimed.stdout).toBe(
    `Claimed ${environment.project}/src for 1h\nClaimed ${environment.project}/*.md for 1h\n`,
  );
  expect(await getWriteDenial(other, 'alias')).toMatch(
    new RegExp(`src/a.ts is claimed .* by api-${holder.name}.*"moving things".*hcom send @api-${holder.name}`),
  );
  expect(await getWriteDenial(other, 'README.md')).toContain('is claimed');
  expect(await getWriteDenial(other, 'src2/a.ts')).toBeUndefined();
  expect(await getWriteDenial(holder, 'src/a.ts')).toBeUndefined();
  expect(await getWriteDenial(holder, 'src/a.ts', { agent_id: 'a1', agent_type: 'worker' })).toBeUndefined();
  expect(await environment.listEvents('--collision')).toEqual([]);
  expect((await holder.run('release', 'src')).stdout).toBe(`Released ${environment.project}/src\n`);
  expect(await getWriteDenial(other, 'src/a.ts')).toBeUndefined();
  expect(await environment.hcom('claims')).toMatch(
    new RegExp(`api-${holder.name} +59m +.*/\\*\\.md +moving things\n$`),
  );
});

test('a claim expires with its TTL, and ends permanently when its holder stops', async () => {
  const environment = createTestEnvironment();
  const listClaimedPatterns = async () =>
    JSON.parse(await environment.hcom('claims', '--json')).map(({ pattern }) => pattern);
  await environment.join('luna');
  expect(await environment.hcom('claim', 'long', '--ttl', '36h', '--name', 'luna')).toMatch(/ for 36h\n$/);
  await environment.hcom('claim', 'short', '--ttl', '100ms', '--name', 'luna');
  await waitUntil(async () => (await listClaimedPatterns()).length === 1);
  expect(await listClaimedPatterns()).toEqual([join(environment.project, 'long')]);
  await environment.hcom('stop', 'luna');
  await environment.join('luna');
  expect(await listClaimedPatterns()).toEqual([]);
});

test("an agent cannot take, release or bypass another agent's claim; the user can release it", async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  await environment.join('luna');
  await environment.hcom('claim', 'src/**/*.ts', '--name', 'luna');
  const getFailureStderr = async (...args: string[]) => {
    const { code, stderr } = await agent.run(...args);
    return code === 1 && stderr;
  };
  expect(await getFailureStderr('claim', 'free', 'src/a.ts')).toMatch(/by luna.*\nNothing was claimed/);
  expect(await getFailureStderr('claim', '.')).toContain('by luna');
  expect(await getFailureStderr('claim', environment.home)).toContain('outside your workspace');
  expect(await getFailureStderr('release', 'src')).toContain('luna holds');
  expect(await getFailureStderr('release', '--name', 'luna')).toContain('cannot claim or release for luna');
  expect(JSON.parse(await environment.hcom('claims', '--json'))).toMatchObject([{ holder: 'luna' }]);
  await environment.hcom('release', 'src');
  expect(await environment.hcom('claims')).toBe('No claims.\n');
});

test('exactly one of several concurrent claims on a file succeeds', async () => {
  const environment = createTestEnvironment();
  const names = ['luna', 'nova', 'mira'];
  for (const name of names) await environment.join(name);
  const results = await Promise.all(names.map((name) => environment.run(['claim', 'a.ts', '--name', name])));
  expect(results.map(({ code }) => code).sort()).toEqual([0, 1, 1]);
});

test.each([
  ['src/', 'src/deep/a.ts', true],
  ['./src/../lib/*.{ts,js}', 'lib/.a.js', true],
  ['src/*.ts', 'src/deep/a.ts', false],
  ['packages/*', 'packages/a/b.ts', true],
  ['app/[id]/page.tsx', 'app/[id]/page.tsx', true],
  ['*/(shop)/*.tsx', 'app/(shop)/page.tsx', true],
  ['!a*', 'b.ts', false],
])('%s matches %s: %s', (input, path, expected) => {
  const cwd = '/no such [directory]';
  expect(matchesPathPattern(parsePathPattern(input, cwd), join(cwd, path))).toBe(expected);
});

test('the required-literal pre-check never rejects a path that the glob matches', () => {
  const createJoinedArbitrary = (...pieces: string[]) =>
    fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }).map((parts) => parts.join(''));
  const globs = createJoinedArbitrary('ab', 'b', '.c', '*', '?', '/**/', '/', '[ab]', '{ab,.c}', '{,b}', '\\.');
  let matchCount = 0;
  fc.assert(
    fc.property(globs, createJoinedArbitrary('ab', 'b', '.c', '/b'), (glob, path) => {
      if (!picomatch.makeRe(glob, { dot: true }).test(path)) return true;
      matchCount++;
      return matchesPathPattern({ base: '/p', glob }, `/p/${path}`);
    }),
    { seed: 1, numRuns: 5000 },
  );
  expect(matchCount).toBeGreaterThan(200);
});
