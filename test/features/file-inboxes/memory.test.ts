import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { InboxFixture } from './inboxes.ts';

test('--memory announces only the files whose content changed, also while the bridge was down', async () => {
  const environment = createTestEnvironment();
  await environment.join('luna');
  const inboxes = new InboxFixture(environment);
  const notes = environment.createDirectory('project/notes');
  const writeNote = (name: string, text: string) => writeFileSync(join(notes, name), text);
  const waitForAnnouncement = () =>
    waitUntil(async () => (await environment.readMessages('luna'))[0]).then(({ text, type, attachments }) => {
      expect(type).toBe('memory');
      return { changes: text.split('\n').slice(1), paths: attachments.map(({ path }) => path) };
    });
  for (const name of ['same.md', 'plan.md', 'old.md']) writeNote(name, name);
  const bridge = await inboxes.startBridge('--memory', 'notes');
  writeNote('same.md', 'same.md');
  writeNote('.plan.md.swp', 'x');
  symlinkSync(join(environment.state, 'data.db'), join(notes, 'link.md'));
  rmSync(join(notes, 'old.md'));
  expect(await waitForAnnouncement()).toEqual({ changes: ['removed: old.md'], paths: [] });

  await environment.hcom('stop', 'scribe');
  await bridge.done;
  writeNote('plan.md', 'PLAN.MD');
  mkdirSync(join(notes, 'deep'));
  writeNote('deep/new.md', 'new');
  await inboxes.startBridge('--memory', 'notes');
  expect(await waitForAnnouncement()).toEqual({
    changes: ['added: deep/new.md', 'changed: plan.md'],
    paths: [join(notes, 'deep/new.md'), join(notes, 'plan.md')],
  });
  expect(await environment.listEvents('--from', 'scribe')).toHaveLength(2);
});
