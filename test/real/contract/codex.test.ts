import { codex } from '../support/codex.ts';
import { testContract } from './contract.ts';

testContract(codex, { asksApproval: { command: true, write: false }, canWakeWithDraft: true, canFork: true });
