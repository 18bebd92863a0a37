import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { AttachedTmuxClient } from '../../tmux-plugin/attached-client.ts';

const shells = {
  bash: { argv: ['bash', '--norc'], setup: 'eval "$(hcom completions bash)"' },
  zsh: { argv: ['zsh', '-f'], setup: 'autoload compinit; compinit -u -D; eval "$(hcom completions zsh)"' },
  fish: { argv: ['fish', '--no-config'], setup: 'set fish_autosuggestion_enabled 0; hcom completions fish | source' },
};

test.each(Object.keys(shells))('Tab in %s completes commands, options, live names, tags and files', async (shell) => {
  const environment = createTestEnvironment();
  await environment.join('luna', '--tag', 'review');
  await environment.join('nova');
  writeFileSync(join(environment.project, 'notes.txt'), '');
  const client = await AttachedTmuxClient.start(environment, shells[shell].argv);
  await client.typeText(`${shells[shell].setup}; echo load''ed\r`);
  await client.waitForScreenText('loaded');
  for (const [typed, completed] of [
    ['unp', 'unpause'],
    ['send @no', 'send @nova'],
    ['send @review-', 'send @review-luna'],
    ['kill tag:r', 'kill tag:review'],
    ['term inject lu', 'term inject luna'],
    ['send --rep', 'send --reply-to'],
    ['send --file not', 'send --file notes.txt'],
  ]) {
    await client.pressKeys('C-u');
    await client.typeText(`hcom ${typed}\t`);
    await client.waitForScreenText(new RegExp(`hcom ${completed}\\s*$`));
  }
});

test('completion candidates depend on the command', async () => {
  const environment = createTestEnvironment();
  await environment.join('luna', '--tag', 'review');
  await environment.join('nova');
  await environment.hcom('stop', 'nova');
  const getCompletions = async (...words: string[]) =>
    (await environment.hcom('complete', '--', ...words)).match(/^[^\t\n]+/gm);
  expect(await getCompletions('send', '@')).toEqual(['@review-luna', '@review', '@all']);
  expect(await getCompletions('r', 'n')).toEqual(['nova']);
  expect(await getCompletions('2', 'cla')).toEqual(['claude']);
  expect(await getCompletions('claude', '--tag', '')).toEqual(['review']);
  expect(await getCompletions('completions', '')).toEqual(['bash', 'zsh', 'fish']);
  expect(await getCompletions('config', 'notif')).toEqual(['notify', 'notify_command']);
  expect(await getCompletions('--name', 'luna', 'kill', 'rev')).toEqual(['review-luna']);
  expect(await getCompletions('send', '--name', '')).toEqual(['review-luna']);
  expect(await getCompletions('events', '--idle', '')).toEqual(['review-luna']);
  expect(await getCompletions('run', 'de')).toEqual(['debate']);
  expect(await getCompletions('hooks', 'add', 'cla')).toEqual(['claude']);
  expect(await getCompletions('kilocode', '--ta')).toEqual(['--tag']);
  expect(await getCompletions('help', 'sen')).toEqual(['send']);
  for (const command of ['config', 'bridge']) expect(await getCompletions(command, 'rev')).toBeNull();
  expect(await getCompletions('send', '@luna', '--', '')).toBeNull();
  expect(await environment.run(['completions', 'csh'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('bash, zsh'),
  });
});
