import { gemini } from '../../../hooks/gemini/gemini.ts';
import { busyScreen, dialogScreen, idleScreen, testScreens } from '../claude/recordings.ts';

testScreens(gemini, {
  'accept-edits': idleScreen('', 'api-error'),
  approval: dialogScreen('a permission dialog'),
  busy: busyScreen(),
  draft: idleScreen('half typed draft'),
  'draft-two-lines': idleScreen('one', 'api-error'),
  failed: idleScreen('', 'api-error'),
  idle: idleScreen(),
  'idle-fresh': idleScreen(),
  interrupted: idleScreen(),
  settings: dialogScreen('a dialog'),
  'shell-mode': idleScreen('!', 'api-error'),
  'trust-folder': dialogScreen('the folder trust dialog'),
});
