// npm run fuzz -- [NAME_SUBSTRING] [--seconds N] [--seed N]
// Runs the mutation and complexity checks on every parser, for N seconds each, with a heap limit and a timeout.
import { spawnSync } from 'node:child_process';
import { inspect, parseArgs } from 'node:util';
import { checkComplexity } from './complexity.ts';
import { checkMutations } from './mutation.ts';

const heapLimitFlag = '--max-old-space-size=512';
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seconds: { type: 'string', default: '4' }, seed: { type: 'string', default: String(Date.now() % 1e9) } },
});

if (process.execArgv.includes(heapLimitFlag)) await runFuzzer();
else {
  // The garbage collector's helper threads would count towards CPU time.
  const argv = [heapLimitFlag, '--single-threaded-gc', ...process.execArgv, ...process.argv.slice(1)];
  process.exitCode = spawnSync(process.execPath, argv, { stdio: 'inherit' }).status ?? 1;
}

async function runFuzzer() {
  const { targets, removeTempDirectory } = await import('./targets/index.ts');
  const selectedTargets = targets.filter(({ name }) => name.includes(positionals[0] ?? ''));
  if (selectedTargets.length === 0)
    throw new Error(`no target matches '${positionals[0]}'. Targets: ${targets.map(({ name }) => name).join(', ')}`);
  const parameters = { seed: Number(values.seed), numRuns: Infinity, interruptAfterTimeLimit: values.seconds * 500 };
  console.log(`seed ${values.seed}`);
  for (const target of selectedTargets) {
    console.log(target.name);
    for (const check of [checkMutations, checkComplexity]) await check(target, parameters).catch(reportFailure);
  }
  removeTempDirectory();
}

function reportFailure({ message, cause }: Error) {
  process.exitCode = 1;
  const input = message.length > 900 ? `${message.slice(0, 400)} … ${message.slice(-500)}` : message;
  console.log(`FOUND ${inspect(cause).slice(0, 400)}\n${input}\n`);
}
