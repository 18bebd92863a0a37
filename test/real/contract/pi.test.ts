import { pi } from '../support/pi.ts';
import { testContract } from './contract.ts';

testContract(pi, {
  asksApproval: { command: false, write: false },
  canWakeWithDraft: true,
  canFork: true,
  clearCommand: '/new',
});
