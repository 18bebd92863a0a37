import { codebuddy } from '../../../hooks/codebuddy/codebuddy.ts';
import { busyScreen, dialogScreen, idleScreen, testScreens } from '../claude/recordings.ts';

testScreens(codebuddy, {
  approval: dialogScreen('a permission dialog'),
  busy: busyScreen(),
  draft: idleScreen('half typed'),
  failed: idleScreen(),
  fresh: idleScreen(),
  suggestion: idleScreen(),
  trust: dialogScreen('the folder trust dialog'),
});
