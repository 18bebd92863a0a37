import { copilot } from '../support/copilot.ts';
import { testContract } from './contract.ts';

testContract(copilot, { asksApproval: { command: true, write: true }, canWakeWithDraft: false, canFork: false });
