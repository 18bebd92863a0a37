import { claude } from '../support/claude.ts';
import { testContract } from './contract.ts';

testContract(claude, { asksApproval: { command: true, write: true }, canWakeWithDraft: true, canFork: true });
