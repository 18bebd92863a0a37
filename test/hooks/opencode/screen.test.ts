import { opencode } from '../../../hooks/opencode/opencode.ts';
import { busyScreen, dialogScreen, idleScreen, testScreens } from '../claude/recordings.ts';

testScreens(opencode, {
  approval: dialogScreen('a permission dialog'),
  busy: busyScreen(),
  draft: idleScreen('half typed draft'),
  idle: idleScreen(),
  'idle-fresh': idleScreen(),
  interrupted: idleScreen(),
  menu: dialogScreen('a menu'),
  question: dialogScreen('a question'),
  'shell-mode': idleScreen('!'),
  sidebar: idleScreen(),
});
