import { execFileSync } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestEnvironment, packageRoot } from '../support/test-environment.ts';
import { waitUntil } from '../support/wait-until.ts';
import { AttachedTmuxClient, keyTimingConfig } from './attached-client.ts';

/** Installed by Debian's `tmux-plugin-manager` package. */
const tpm = process.env.HCOM_TEST_TPM ?? '/usr/share/tmux-plugin-manager/tpm';

test('TPM installs the plugin from a repository, and loads it immediately and at every tmux start', async () => {
  const environment = createTestEnvironment();
  const repository = environment.createDirectory('hcom');
  for (const path of ['hcom.tmux', 'tmux-plugin']) {
    cpSync(join(packageRoot, path), join(repository, path), { recursive: true });
  }
  const git = (...args: string[]) => execFileSync('git', args, { cwd: repository, env: environment.env });
  git('init', '-q');
  git('add', '.');
  git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Plugin');
  const config = join(environment.home, '.tmux.conf');
  writeFileSync(config, `${keyTimingConfig}\nset -g @plugin '${repository}'\nrun '${tpm}'\n`);
  await environment.join('luna');
  const startTmux = (socket: string) => {
    environment.onClose(() => environment.start(['tmux', '-S', socket, 'kill-server']).done);
    return AttachedTmuxClient.start(environment, ['tmux', '-u', '-S', socket, '-f', config, 'new', '-ncat', 'cat']);
  };

  const first = await startTmux(environment.tmuxSocket);
  expect(await first.waitForScreenText('0:cat*')).not.toContain('1 idle');
  await first.pressKeys('C-b', 'I');
  await first.waitForScreenText('"hcom" download success', '◉ 1 idle');
  await waitUntil(async () => (await environment.tmux('show', '-gqv', '@hcom-act')).includes('/.tmux/plugins/hcom/'));

  const later = await startTmux(join(environment.root, 'later.sock'));
  await later.waitForScreenText('◉ 1 idle');
  await later.pressKeys('C-b', 'h');
  await later.waitForScreenText('─ Agents', 'luna');
});
