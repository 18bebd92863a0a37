import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commandSections } from '../../../src/app/cli/registry.ts';
import { configKeys } from '../../../src/core/runtime/config/keys.ts';
import { createTestEnvironment, packageRoot } from '../../support/test-environment.ts';

test('run docs includes every command, setting and workflow, and no local paths', async () => {
  const environment = createTestEnvironment();
  const [cli, config, scripts, all] = await Promise.all(
    [['--cli'], ['--config'], ['--scripts'], []].map((part) => environment.hcom('run', 'docs', ...part)),
  );
  const titles = Object.values(commandSections).flatMap(Object.keys);
  for (const title of titles.filter((title) => title !== 'launch')) expect(cli).toContain(`### hcom ${title}\n`);
  expect(cli).toContain(await environment.hcom('send', '--help'));
  for (const { name } of configKeys) expect(config).toContain(`| \`${name}\` |`);
  expect(config).toMatch(/`timeout` .* from 1 to 86400 \| per agent/);
  expect(scripts).toContain(await environment.hcom('run', 'review', '--help'));
  expect(all).toBe([cli, config, scripts].join('\n'));
  for (const path of [environment.root, packageRoot]) expect(all).not.toContain(path);
});

test('the generator writes the output of run docs, and --check fails if a page differs', async () => {
  const environment = createTestEnvironment();
  const docs = environment.createDirectory('docs');
  const script = [join(packageRoot, 'node_modules/.bin/tsx'), join(packageRoot, 'scripts/reference.ts')];
  const generate = (...args: string[]) => environment.start([...script, '--docs', docs, ...args]).done;
  await generate();
  expect(readFileSync(join(docs, 'commands.md'), 'utf8')).toBe(await environment.hcom('run', 'docs', '--cli'));
  appendFileSync(join(docs, 'settings.md'), 'an edit');
  const { code, stderr } = await generate('--check');
  expect({ code, stale: stderr.match(/\w+\.md/g) }).toEqual({ code: 1, stale: ['settings.md'] });
});
