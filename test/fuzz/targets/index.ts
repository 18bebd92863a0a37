import type { FuzzTarget } from '../target.ts';
import { cliTargets } from './clis.ts';
import { externalInputTargets } from './external-input.ts';
import { relayTargets } from './relay.ts';
import { userInputTargets } from './user-input.ts';

export { removeTempDirectory } from './temp-directory.ts';

export const targets: FuzzTarget[] = [...userInputTargets, ...externalInputTargets, ...relayTargets, ...cliTargets];
