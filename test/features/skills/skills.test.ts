import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { split } from 'shlex';
import { expect, test } from 'vitest';
import { findCli } from '../../../hooks/index.ts';
import { parseCommandArgs, splitCommandLine } from '../../../src/app/cli/parse.ts';
import { commandEntries, loadCommand } from '../../../src/app/cli/registry.ts';
import { listBundledSkills } from '../../../src/features/skills/skills.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';

const skillNames = ['hcom-delegate-task', 'hcom-read-image', 'hcom-run-team'];

test('install targets the CLIs on PATH, is idempotent, and preserves user edits', async () => {
  const environment = createTestEnvironment();
  for (const cli of ['claude', 'codex', 'pi']) writeFileSync(join(environment.bin, cli), '', { mode: 0o755 });
  environment.env.CLAUDE_CONFIG_DIR = environment.createDirectory('claude');
  const shared = join(environment.home, '.agents/skills');
  expect(await environment.hcom('skills')).toMatch(/\.agents\/skills +3 missing +for codex,.* pi/);
  await environment.hcom('skills', 'install');
  for (const directory of [shared, join(environment.env.CLAUDE_CONFIG_DIR, 'skills')])
    expect(readdirSync(directory)).toEqual(skillNames);
  expect(existsSync(join(environment.home, '.claude'))).toBe(false);
  expect(await environment.hcom('skills')).not.toContain('[tip]');
  expect(await environment.hcom('skills', 'install')).not.toContain('Installed');

  const edited = join(shared, 'hcom-run-team/SKILL.md');
  writeFileSync(edited, 'my own');
  expect(await environment.run(['skills', 'install', 'codex'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/--force/),
  });
  expect(readFileSync(edited, 'utf8')).toBe('my own');
  expect(await environment.hcom('skills')).toContain('2 installed, 1 different');
  await environment.hcom('skills', 'install', 'codex', '--force');
  expect(readFileSync(edited, 'utf8')).toBe(await environment.hcom('skills', 'hcom-run-team'));
});

test('--dir installs only to that directory, and unknown names are rejected', async () => {
  const environment = createTestEnvironment();
  writeFileSync(join(environment.bin, 'codex'), '', { mode: 0o755 });
  await environment.hcom('skills', 'install', '--dir', 'kit');
  expect(readdirSync(join(environment.project, 'kit'))).toEqual(skillNames);
  expect(existsSync(join(environment.home, '.agents'))).toBe(false);
  expect((await environment.run(['skills', 'install', 'vim'])).stderr).toContain('pass a directory with --dir');
  expect((await environment.run(['skills', 'instal'])).stderr).toContain('Did you mean install?');
});

test.each(listBundledSkills())('every hcom command in $name parses', async ({ name, text }) => {
  expect(text).toMatch(new RegExp(`^---\nname: ${name}\ndescription: [^:\n]+\n---\n`));
  const lines = [...text.matchAll(/(?:^|`)hcom ([^`\n]+)/gm)].map(([, words]) => split(words));
  expect(lines.length).toBeGreaterThan(2);
  for (const argv of lines) {
    const { words } = splitCommandLine(argv);
    const [title, ...rest] = findCli(words[1] ?? '') ? ['launch', ...words] : words;
    const entry = commandEntries.get(title);
    if (!entry) throw new Error(`there is no command ${title}`);
    parseCommandArgs(await loadCommand(entry), title, rest);
  }
});
