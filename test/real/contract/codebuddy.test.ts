import { codebuddy } from '../support/codebuddy.ts';
import { testContract } from './contract.ts';

testContract(codebuddy, {
  asksApproval: { command: true, write: true },
  canWakeWithDraft: false,
  canFork: true,
  omitsWakeMessages: true,
});
