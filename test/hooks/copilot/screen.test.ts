import { copilot } from '../../../hooks/copilot/copilot.ts';
import { busyScreen, dialogScreen, idleScreen, testScreens } from '../claude/recordings.ts';

testScreens(copilot, {
  approval: dialogScreen('a permission dialog'),
  busy: busyScreen(),
  draft: busyScreen('half typed'),
  failed: idleScreen(),
  fresh: idleScreen(),
  idle: idleScreen(),
  trust: dialogScreen('the folder trust dialog'),
});
