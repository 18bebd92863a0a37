import { pi } from '../../../hooks/pi/pi.ts';
import { busyScreen, dialogScreen, idleScreen, testScreens } from '../claude/recordings.ts';

testScreens(pi, {
  busy: busyScreen(),
  draft: idleScreen('half typed'),
  failed: idleScreen(),
  fresh: idleScreen(),
  menu: dialogScreen('a dialog'),
});
