// Transcript reading: through `hcom transcript` with 10 and with 100 agents, and through each CLI's parser.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findCli } from '../hooks/index.ts';
import { preparePaths } from '../src/core/runtime/paths.ts';
import { appendTranscript, buildExchangeJsonl, getTranscriptPath } from '../test/core/transcripts/support.ts';
import { collectItems } from '../test/hooks/claude/recordings.ts';
import { writeScaledTranscript } from '../test/hooks/scaled-transcript.ts';
import { launchFakeAgent } from '../test/support/fake-agent-cli.ts';
import type { TestEnvironment } from '../test/support/test-environment.ts';
import { fillLog } from './support/fill-log.ts';
import {
  getMedian,
  getResidentMegabytes,
  getShimPath,
  printReport,
  type ReportRow,
  timeProcess,
  waitForIdleDaemon,
  withTestEnvironment,
} from './support/measure.ts';

const targets = { milliseconds: 150, megabytes: 100 };

await withTestEnvironment((environment) => measureCommand(environment, 10, 1000, 2));
await withTestEnvironment((environment) => measureCommand(environment, 100, 1_000_000, 200));
for (const megabytes of [2, 20]) await withTestEnvironment((environment) => measureReaders(environment, megabytes));

async function measureCommand(environment: TestEnvironment, agents: number, events: number, megabytes: number) {
  const agent = await launchFakeAgent(environment);
  const names = [agent.name];
  while (names.length < agents) names.push(await environment.join(`agent${names.length}`));
  fillLog(environment, names, events);
  const path = getTranscriptPath(agent);
  let count = 0;
  do appendTranscript(path, ...Array.from({ length: 10 }, () => buildTurn(++count)));
  while (statSync(path).size < megabytes * 1e6);
  await waitForIdleDaemon(environment);

  const argv = [getShimPath(environment), 'transcript', agent.name, '--json'];
  const lastExchanges = JSON.parse(await environment.hcom(...argv.slice(1)));
  if (lastExchanges.length !== 10 || lastExchanges[9].position !== count)
    throw new Error(`expected the last 10 of ${count} exchanges from hcom transcript`);

  const deleteIndex = () => rmSync(join(preparePaths(environment.env, '/').run, 'transcripts'), { recursive: true });
  const cold = Array.from({ length: 7 }, () => {
    deleteIndex();
    const start = performance.now();
    execFileSync(argv[0], argv.slice(1), { env: environment.env });
    return performance.now() - start;
  });
  const warm = timeProcess(environment, { argv }, 20);
  const middle = timeProcess(environment, { argv: [...argv, `${count / 2}-${count / 2 + 4}`, '--detailed'] }, 20);
  const daemonMegabytes = getResidentMegabytes(await environment.getDaemonPid());
  deleteIndex();
  await environment.hcom('hub', 'stop');
  const peak = measurePeakMegabytes(environment, argv);
  printReport(`${agents} agents, ${events.toLocaleString('en')} events; ${count} exchanges in ${megabytes} MB`, [
    buildTimeRow('the last 10, first reading', getMedian(cold)),
    buildTimeRow('the last 10, later readings', warm),
    buildTimeRow('5 from the middle, in detail', middle),
    buildMemoryRow('memory of the hub after them', daemonMegabytes),
    buildMemoryRow('peak memory with no hub', peak),
  ]);
}

async function measureReaders(environment: TestEnvironment, megabytes: number) {
  const rows: ReportRow[] = [];
  for (const name of ['codex', 'gemini', 'opencode', 'copilot', 'pi', 'codebuddy']) {
    const transcripts = await findCli(name).loadTranscripts();
    const source = {
      ...writeScaledTranscript(environment, name, megabytes),
      indexDirectory: environment.createDirectory(`index-${name}`),
    };
    const timeRead = async () => {
      const start = performance.now();
      const lastExchanges = await collectItems(transcripts.readExchanges(source, { last: 10 }));
      if (lastExchanges.length !== 10)
        throw new Error(`expected 10 exchanges from ${name}, received ${lastExchanges.length}`);
      return performance.now() - start;
    };
    const first = await timeRead();
    const later = getMedian([await timeRead(), await timeRead(), await timeRead()]);
    rows.push({ label: name, measured: `${first.toFixed(0)} ms, then ${later.toFixed(0)} ms` });
  }
  printReport(`The last 10 exchanges of a recorded conversation, repeated to ${megabytes} MB`, rows);
}

/** A prompt, and twelve tool calls whose results of 1 to 6 kB are stored twice, as Claude Code stores them. */
function buildTurn(number: number) {
  const steps = Array.from({ length: 12 }, (_, step) => {
    const id = `toolu_${number}_${step}`;
    const output = 'const value = compute(input); // a line of code\n'.repeat(20 + ((number + step) % 100));
    const call = { type: 'tool_use', id, name: 'Bash', input: { command: `cat src/file${step}.ts` } };
    const result = { tool_use_id: id, type: 'tool_result', content: output };
    return [
      { type: 'assistant', message: { role: 'assistant', id, content: [call] } },
      { type: 'user', message: { role: 'user', content: [result] }, toolUseResult: { stdout: output } },
    ];
  });
  return (
    buildExchangeJsonl(`prompt ${number}`) +
    steps.flatMap((pair) => pair.map((record) => `${JSON.stringify(record)}\n`)).join('')
  );
}

function measurePeakMegabytes(environment: TestEnvironment, [program, ...args]: string[]) {
  const [probe, result] = [join(environment.root, 'peak.cjs'), join(environment.root, 'peak')];
  const writePeak = `require('fs').writeFileSync(${JSON.stringify(result)}, String(process.resourceUsage().maxRSS))`;
  writeFileSync(probe, `process.on('exit', () => ${writePeak})`);
  // Run through a shell that forks, because a process inherits the `maxRSS` of the one that spawned it.
  execFileSync('sh', ['-c', '"$@"; true', 'sh', program, ...args], {
    env: { ...environment.env, NODE_OPTIONS: `--require ${probe}` },
  });
  return Number(readFileSync(result, 'utf8')) / 1024;
}

function buildTimeRow(label: string, milliseconds: number): ReportRow {
  const isMet = milliseconds < targets.milliseconds;
  return { label, measured: `${milliseconds.toFixed(0)} ms`, target: `< ${targets.milliseconds} ms`, isMet };
}

function buildMemoryRow(label: string, size: number): ReportRow {
  return {
    label,
    measured: `${size.toFixed(0)} MB`,
    target: `< ${targets.megabytes} MB`,
    isMet: size < targets.megabytes,
  };
}
