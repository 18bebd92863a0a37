import { kilo } from '../../../hooks/kilo/kilo.ts';
import { idleScreen, testScreens } from '../claude/recordings.ts';

testScreens(kilo, {
  fresh: idleScreen(),
});
