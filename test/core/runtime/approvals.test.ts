import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestEnvironment } from '../../support/test-environment.ts';

function createExposedEnvironment() {
  const environment = createTestEnvironment();
  const state = join(environment.project, '.hcom');
  environment.env.HCOM_DIR = state;
  mkdirSync(join(state, 'scripts'), { recursive: true });
  writeFileSync(join(state, 'config.toml'), '[notify]\ncommand = "say hello"\n');
  writeFileSync(join(state, 'env'), 'EDITOR=ed\nSOME_API_KEY=hunter2\n');
  writeFileSync(join(state, 'scripts/review.sh'), 'echo one\u001B[2K\n');
  return { environment, state };
}

test('hooks trust shows and trusts the executable settings, env file and scripts of a state directory in a project', async () => {
  const { environment, state } = createExposedEnvironment();
  expect(await environment.hcom('hooks', 'trust', '--dry-run')).toContain('To trust 3 items');
  expect((await environment.run(['config', 'notify_command'])).stderr).toContain('is not trusted yet');

  const output = await environment.hcom('hooks', 'trust');
  expect(output).toContain(`notify.command in ${state}/config.toml\n  │ say hello\n`);
  expect(output).toContain('  │ EDITOR=ed\n  │ SOME_API_KEY=(not shown)\n');
  expect(output).toContain(`${state}/scripts/review.sh\n  │ echo one\\u{1b}[2K\n`);
  expect(await environment.hcom('config', 'notify_command')).toContain('say hello');
  expect(await environment.hcom('hooks', 'trust')).toBe('Nothing needs to be trusted.\n');

  writeFileSync(join(state, 'scripts/review.sh'), 'echo two\n');
  expect(await environment.hcom('hooks', 'trust')).toMatch(/^\S+review.sh\n {2}│ echo two\n\nTrusted 1 item\./);
});

test('an agent cannot grant trust, even with its environment cleared', async () => {
  const { environment, state } = createExposedEnvironment();
  const refusal = 'an agent cannot grant trust';
  expect(await environment.run(['hooks', 'trust'], { env: { CLAUDECODE: '1' } })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(refusal),
  });

  await environment.hcom('hooks', 'trust');
  writeFileSync(join(state, 'scripts/review.sh'), 'echo two\n');
  await environment.enterTmux();
  const script = 'read -r _; env -i HOME="$HOME" PATH="$PATH" HCOM_DIR="$HCOM_DIR" hcom hooks trust; exec cat';
  await environment.run(['start', '--as', 'sly', '--terminal', 'tmux', '--', 'bash', '-c', script]);
  await environment.hcom('term', 'inject', 'sly', 'go', '--enter');
  await expect.poll(() => environment.hcom('term', 'sly'), { timeout: 30_000 }).toContain(refusal);
  expect(await environment.hcom('hooks', 'trust', '--dry-run')).toContain('To trust 1 item');
});

test('trust in a binary is revoked when any byte changes', async () => {
  const { environment, state } = createExposedEnvironment();
  writeFileSync(join(state, 'scripts/tool'), Buffer.of(0, 0xff));
  expect(await environment.hcom('hooks', 'trust')).toContain('scripts/tool\n  │ (not text)');
  writeFileSync(join(state, 'scripts/tool'), Buffer.of(0, 0xfe));
  expect(await environment.hcom('hooks', 'trust', '--dry-run')).toContain('To trust 1 item');
});
