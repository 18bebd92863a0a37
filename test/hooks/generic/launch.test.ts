import { expect, test } from 'vitest';
import { createGenericCli } from '../../../hooks/generic/index.ts';

const prepareLaunch = (promptFlag: string | undefined, request: object) =>
  createGenericCli({ name: 'aider', executable: 'aider', promptFlag }).prepareLaunch({ args: ['-v'], ...request });

test('the initial prompt follows promptFlag, or is positional if that is empty', async () => {
  expect((await prepareLaunch('-i', { prompt: 'go', systemPrompt: 'be brief' })).args).toEqual([
    '-v',
    '-i',
    'be brief\n\ngo',
  ]);
  expect((await prepareLaunch('', { prompt: '--go' })).args).toEqual(['-v', ' --go']);
  expect((await prepareLaunch(undefined, {})).args).toEqual(['-v']);
});

test('an unsupported prompt or history is rejected, not dropped', async () => {
  await expect(prepareLaunch(undefined, { prompt: 'go' })).rejects.toThrow('prompt_flag under [cli.aider]');
  await expect(prepareLaunch('', { history: { conversationId: 'a', isFork: false } })).rejects.toThrow('cannot resume');
});
