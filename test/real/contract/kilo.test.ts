import { kilo } from '../support/kilo.ts';
import { testContract } from './contract.ts';

testContract(kilo, {
  asksApproval: { command: true, write: false },
  canWakeWithDraft: true,
  canFork: true,
  clearCommand: '/new',
});
