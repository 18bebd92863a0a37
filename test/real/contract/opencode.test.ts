import { opencode } from '../support/opencode.ts';
import { testContract } from './contract.ts';

testContract(opencode, {
  asksApproval: { command: true, write: false },
  canWakeWithDraft: true,
  canFork: true,
  reloadSignal: 'SIGUSR2',
  clearCommand: '/new',
});
