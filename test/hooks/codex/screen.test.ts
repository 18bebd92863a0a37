import { expect, test } from 'vitest';
import { codex } from '../../../hooks/codex/codex.ts';
import { busyScreen, dialogScreen, idleScreen, testScreens, unknownScreen } from '../claude/recordings.ts';

testScreens(codex, {
  'agents-view': dialogScreen('a menu'),
  approval: dialogScreen('an approval dialog'),
  busy: busyScreen(),
  draft: idleScreen('half typed draft', 'api-error'),
  'draft-blank': idleScreen(' '),
  idle: idleScreen('', 'api-error'),
  'idle-after-steer': idleScreen(),
  'idle-fresh': { ...idleScreen(), isNewConversation: true },
  interrupted: idleScreen(),
  'narrow-approval': dialogScreen('an approval dialog'),
  'narrow-busy': busyScreen(),
  'narrow-interrupted': idleScreen(),
  'new-dialog': dialogScreen('a menu'),
  notices: idleScreen(),
  // The previous turn hit the usage limit.
  'queue-draft-kept': idleScreen('draft'),
  refused: idleScreen(),
  'shaded-draft': idleScreen('one\n\ntwo'),
  'shaded-idle': idleScreen(),
  'shell-mode': idleScreen('!'),
  'side-conversation': unknownScreen,
  'slash-menu': idleScreen('/'),
  starting: unknownScreen,
  'subagent-view': unknownScreen,
  'trust-folder': dialogScreen('the folder trust dialog'),
  'trust-hooks': dialogScreen('the hook review dialog'),
  'usage-limit': idleScreen('', 'usage-limit'),
  warnings: unknownScreen,
  'with-subagent': idleScreen(),
});

test.each(['I raised the timeout (30s) and pushed.', 'Working (1s • esc to interrupt)'])(
  'a reply is not a spinner: %s',
  (reply) => {
    const rows = [
      `\x1b[2m• \x1b[0m${reply}`,
      '',
      '\x1b[1m›\x1b[0m \x1b[2mAsk anything\x1b[0m',
      '',
      '  model · project',
    ];
    expect(codex.parseScreen({ rows, width: 80 })).toMatchObject({ view: 'prompt', isBusy: false });
  },
);
