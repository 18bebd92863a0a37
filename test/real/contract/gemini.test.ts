import { gemini } from '../support/gemini.ts';
import { testContract } from './contract.ts';

testContract(gemini, { asksApproval: { command: true, write: true }, canWakeWithDraft: false, canFork: true });
