import { expect, test } from 'vitest';
import { sendPaneInput } from '../../terminals/index.ts';
import { encodeKey } from '../../terminals/keys.ts';
import { expectInput, openProbe, startTerminalFixture } from './harness/index.ts';
import { TmuxFixture } from './harness/tmux.ts';

// Home and End are left out: tmux sends them as a VT220 does.
const names = `Enter escape Tab BTab Space BSpace Up Down Left Right PageUp NPage Insert DC F1 F4 F5 F12
  C-c C-D C-Space M-x M-Enter C-M-a S-Up C-Left M-F5 a Z é " ' $ \\ ~ # % - {`.split(/\s+/);

test('encodeKey returns the bytes that tmux sends for each key name', async () => {
  const probe = await openProbe(await startTerminalFixture(new TmuxFixture()));
  for (const key of names) await sendPaneInput(probe.pane, { key });
  await expectInput(probe, names.map(encodeKey).join(''));
});

test.each(['', 'Retrun', 'C-', 'C-é', 'S-a', 'F13', 'constructor', '\n'])('encodeKey rejects %j', (name) => {
  expect(() => encodeKey(name)).toThrow('unknown key');
});
