import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claude } from '../../../hooks/claude/claude.ts';
import { bundledWorkflows } from '../../../src/app/cli/commands/workflows/bundled/bundled.ts';
import { formatCommandHelp } from '../../../src/app/cli/help.ts';
import { parseCommandArgs } from '../../../src/app/cli/parse.ts';
import { commandEntries, commandSections, loadCommand } from '../../../src/app/cli/registry.ts';
import { getFixturePath } from '../../hooks/claude/recordings.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment, type TestEnvironment } from '../../support/test-environment.ts';
import { assertValidCall, extractHcomCalls } from './command-lines.ts';

const commandTitles = Object.values(commandSections).flatMap(Object.keys);
const pages = [
  ...(await Promise.all(
    commandTitles.map(async (title) => ({ title, command: await loadCommand(commandEntries.get(title)) })),
  )),
  ...[...bundledWorkflows].map(([name, command]) => ({ title: `run ${name}`, command })),
];
const findOverlongLines = (text: string) => text.split('\n').filter(({ length }) => length > 80);

test('the top-level help fits 80x24 with the next prompt, and lists every command', async () => {
  const environment = createTestEnvironment();
  const help = await environment.hcom('--help');
  expect(help.split('\n').length).toBeLessThanOrEqual(24);
  expect(findOverlongLines(help)).toEqual([]);
  expect(help.split(/\s+/)).toEqual(expect.arrayContaining(commandTitles.filter((title) => !/ |launch/.test(title))));
  expect(await environment.hcom('help', 'events', 'sub')).toBe(await environment.hcom('events', 'sub', '-h'));
});

test('help lists --device only for commands that can run remotely', async () => {
  const environment = createTestEnvironment();
  expect(await environment.hcom('kill', '--help')).toContain('--device');
  expect(await environment.hcom('claims', '--help')).not.toContain('--device');
});

test('each page fits 80 columns, and its examples parse as they are printed', async () => {
  for (const { title, command } of pages) {
    const help = formatCommandHelp(title, command, commandSections);
    expect(findOverlongLines(help), title).toEqual([]);
    const printed = extractHcomCalls(help.split('Examples:\n')[1]);
    expect(printed.length, title).toBeGreaterThan(0);
    expect(printed, title).toEqual(command.examples.flatMap(extractHcomCalls));
    for (const args of printed) await assertValidCall(args);
  }
});

test('the error for an unknown option names it and points to --help', () => {
  for (const { title, command } of pages.filter(({ command }) => !command.allowsUnknownOptions)) {
    expect(() => parseCommandArgs(command, title, ['--nonesuch'])).toThrow(
      new RegExp(`unknown option '--nonesuch'.* See: hcom ${title} --help$`),
    );
  }
});

/** Examples that are parsed but not run here; other tests run those commands. */
const skippedExamplePatterns = {
  'starts an agent': /^hcom (\d|claude|r |f |restore tag|start .*-- |run (review luna|confess|debate '|fatcow))/,
  'runs until terminated, or needs a terminal':
    /--follow|--wait|--new-terminal|--only|^hcom (attach|bridge|worker|listen (60|--idle))/,
  'needs a broker': /relay (?!daemon)\w/,
  'needs a hook, a branch, a shell or a port of its own': /hooks test|git merge|tmux source|zsh|fish|less|http_port/,
};
const destructiveExamplePattern = /^hcom (release|stop|kill|reset|hub stop)/;

test('the help examples succeed in a shell, given the agents that they name', { timeout: 180_000 }, async () => {
  const environment = createTestEnvironment();
  const ids = await setUpExampleState(environment);
  const examples = new Set(pages.flatMap(({ command }) => command.examples));
  const runnable = [...examples].filter(
    (example) => !Object.values(skippedExamplePatterns).some((pattern) => pattern.test(example)),
  );
  const failures: string[] = [];
  const runExample = async (example: string) => {
    const line = example.replace(/\b(42|3f2a(9c01)?|2c548754|sub-1a2b3c4d)\b/, (id) => ids[id]);
    const { code, stderr } = await environment.start(['bash', '-ec', line]).done;
    if (code !== 0) failures.push(`${line}: exit ${code}: ${stderr}`);
  };
  for (const example of runnable.filter((example) => !destructiveExamplePattern.test(example)))
    await runExample(example);
  for (const example of runnable.filter((example) => destructiveExamplePattern.test(example))) {
    await environment.run(['kill', 'luna']);
    await launchLuna(environment);
    await environment.join('ci');
    await environment.hcom('claim', 'src/api');
    await runExample(example);
  }
  expect(failures).toEqual([]);
  expect(runnable.length).toBeGreaterThan(examples.size / 2);
});

test('invalid usage exits 1 with a hint', async () => {
  const environment = createTestEnvironment();
  await environment.getDaemonPid();
  await environment.join('luna', '--tag', 'coder');
  const expectedHints = {
    ps: 'Did you mean list?',
    LIST: 'Did you mean list?',
    'msg @luna hi': 'Did you mean send?',
    '--hlep': 'Did you mean --help?',
    '-V': 'Did you mean --version?',
    '--json list': 'Put the command first',
    '@luna hi': "hcom send @luna -- 'TEXT'",
    'term luna inject hi': 'Did you mean hcom term inject luna?',
    'events sbu': 'Did you mean hcom events sub?',
    luna: "unknown command 'luna'. See: hcom --help",
    'kill coder': 'tag:coder',
    stop: 'specify the agents to stop',
    'events --type mesage': 'Expected one of: message',
    'config tag=x': 'hcom config KEY VALUE',
    'config --unset': 'specify the setting',
  };
  for (const [line, expectedHint] of Object.entries(expectedHints)) {
    const result = await environment.run(line.split(' '));
    expect(result, line).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(expectedHint) });
  }
});

test('config --info does not change the setting', async () => {
  const environment = createTestEnvironment();
  await environment.hcom('config', 'tag', 'api', '--info');
  expect(await environment.hcom('config', 'tag')).toContain('(not set)');
});

/** Creates the state that the examples use, and maps each placeholder id to a real one. */
async function setUpExampleState(environment: TestEnvironment): Promise<Record<string, string>> {
  mkdirSync(join(environment.project, 'src'));
  writeFileSync(join(environment.project, 'src/parse.ts'), '');
  await environment.start(['git', 'init']).done;
  await environment.hcom('reset');
  await launchLuna(environment);
  await environment.join('nova', '--tag', 'reviewer');
  await environment.join('rosa', '--tag', 'review');
  await environment.join('ci');
  const runJson = async (...args: string[]) => JSON.parse(await environment.hcom(...args, '--json'));
  const { id } = await runJson('send', '@ci', 'hello', '--name', 'nova');
  const { bundle_id } = await runJson('bundle', 'create', 'A title', '--description', 'and more');
  const subscription = await runJson('events', 'sub', '--idle', 'nova', '-b');
  return {
    42: id,
    '3f2a': bundle_id.slice(7, 11),
    '3f2a9c01': bundle_id.slice(7),
    '2c548754': 'first',
    'sub-1a2b3c4d': subscription.id,
  };
}

/** Launches a fake agent named luna, with a recorded transcript. */
async function launchLuna(environment: TestEnvironment) {
  const agent = await launchFakeAgent(environment, { tag: 'coder', args: ['--batch-id', 'first'] });
  const transcriptFixture = 'config/projects/-home-user-project/e4e1ca02-65a6-43e7-9c37-ab236106f1cf.jsonl';
  copyFileSync(getFixturePath(claude, transcriptFixture), JSON.parse(agent.buildPayload('Stop')).transcript_path);
  expect(await agent.run('start', '--as', 'luna')).toMatchObject({ code: 0, stderr: '' });
}
