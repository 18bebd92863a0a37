// A scripted fake coding agent. hcom pastes messages into its prompt, and it replies with the real `hcom send`.

import { readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { execaSync } from 'execa';

const [role = '', stepDelayMs = '0'] = process.argv.slice(2);
const file = 'stats.py';
const initialSource = 'def mean(values):\n    return sum(values) / len(values)\n';
const guard = '    if not values:\n        raise ValueError("mean of no values")\n';

async function printStep(text: string): Promise<void> {
  await sleep(Number(stepDelayMs));
  console.log(`  · ${text}`);
}

async function sendMessage(target: string, text: string): Promise<void> {
  await printStep(`hcom send ${target} -- '${text}'`);
  execaSync('hcom', ['send', target, '--quiet', '--', text]);
}

async function handleCoderMessage(message: string): Promise<void> {
  if (message.startsWith('Approved')) return sendMessage('@bigboss', `${file} is written and reviewed.`);
  const isFix = message.startsWith('Change');
  await printStep(`${isFix ? 'edit' : 'write'} ${file}`);
  writeFileSync(file, isFix ? initialSource.replace('\n', `\n${guard}`) : initialSource);
  return sendMessage('@reviewer', isFix ? 'Fixed. Please look again.' : `Please review ${file}.`);
}

async function reviewFile(): Promise<void> {
  await printStep(`read ${file}`);
  const isGuarded = readFileSync(file, 'utf8').includes('if not values');
  return sendMessage('@coder', isGuarded ? 'Approved.' : 'Change needed: mean([]) divides by zero.');
}

console.log(`SAMPLE ${role}: a script, not a model.\n`);
const prompt = createInterface({ input: process.stdin, output: process.stdout, prompt: '> ' });
prompt.prompt();
for await (const message of prompt) {
  await (role === 'coder' ? handleCoderMessage(message) : reviewFile());
  console.log();
  prompt.prompt();
}
