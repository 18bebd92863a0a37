import { split } from 'shlex';
import type { TestEnvironment } from '../../test/support/test-environment.ts';
import { getMedian, getShimPath, type ReportRow, timeProcess } from '../support/measure.ts';

const maxRatio = 1.5;

const indexedCommands = [
  'events',
  'events --agent agent1',
  'events --agent nobody',
  'events --type message',
  'events --type bundle',
  'events --agent agent1 --action stopped',
  'events --from agent1',
  'events --from nobody',
  'events --thread t5',
  'events --intent request',
  'events --reply-to 7',
  'events --status blocked',
  'send @agent1 --quiet -- hello',
];

const blockSummaryCommands = [
  'events --cmd merge',
  "events --cmd '^git push'",
  'events --file file7.ts',
  "events --file '*.py'",
  'events --context approval',
  'events --idle agent1',
  'events --mention agent1',
  'events --mention nobody',
  'events --after 2099-01-01',
  'events --before 2020-01-01',
];

/** No event matches these filters, and no block summary can rule a block out. */
const fullScanCommands = ["events --cmd 'lint lint lint lint lint'", 'events --collision'];

export function measureCommands(small: TestEnvironment, large: TestEnvironment): ReportRow[] {
  return [
    ...indexedCommands.map((line) => compareWithTarget(small, large, line)),
    ...blockSummaryCommands.map((line) => compareInterleaved(small, large, line, { rounds: 3, runs: 10 }).row),
    ...fullScanCommands.map((line) => compareInterleaved(small, large, line, { rounds: 1, runs: 1 }).row),
  ];
}

export function compareWithTarget(small: TestEnvironment, large: TestEnvironment, line: string): ReportRow {
  const { row, ratio } = compareInterleaved(small, large, line, { rounds: 3, runs: 20 });
  return { ...row, target: `< ${maxRatio} ×`, isMet: ratio < maxRatio };
}

function compareInterleaved(
  small: TestEnvironment,
  large: TestEnvironment,
  line: string,
  { rounds, runs }: { rounds: number; runs: number },
) {
  const timeCommand = (environment: TestEnvironment) =>
    timeProcess(environment, { argv: [getShimPath(environment), ...split(line)] }, runs);
  const roundTimes = Array.from({ length: rounds }, () => [timeCommand(small), timeCommand(large)]);
  const [smallMs, largeMs] = [0, 1].map((side) => getMedian(roundTimes.map((roundTime) => roundTime[side])));
  const measured = `${smallMs.toFixed(2)} ms, ${largeMs.toFixed(2)} ms = ${(largeMs / smallMs).toFixed(2)} ×`;
  return { row: { label: line, measured }, ratio: largeMs / smallMs };
}
