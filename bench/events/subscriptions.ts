import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FakeAgentCli } from '../../test/support/fake-agent-cli.ts';
import type { TestEnvironment } from '../../test/support/test-environment.ts';
import {
  createBaselineCommand,
  getMedian,
  getShimPath,
  parseDurations,
  type ReportRow,
  type TimedCommand,
  timeProcess,
} from '../support/measure.ts';

const buildRatioRow = (
  label: string,
  measured: number,
  referenceMs: number,
  limit: number,
  referenceLabel: string,
): ReportRow => ({
  label,
  measured: `${measured.toFixed(2)} ms = ${(measured / referenceMs).toFixed(2)} × ${referenceLabel}`,
  target: `< ${limit} ×`,
  isMet: measured / referenceMs < limit,
});

export function buildHookCommand(
  agent: FakeAgentCli,
  tool_name: string,
  tool_input: object,
): TimedCommand & { input: string } {
  const input = join(agent.environment.root, `${tool_name}.json`);
  writeFileSync(input, agent.buildPayload('PreToolUse', { tool_name, tool_input }));
  return { argv: [getShimPath(agent.environment), 'hook', 'claude'], env: agent.env, input };
}

/** Times from the start of a `send` to the exit of the `events --wait` that waits for its message. */
export async function measureEventWait(environment: TestEnvironment): Promise<ReportRow[]> {
  const baselineMs = timeProcess(environment, createBaselineCommand(environment), 100);
  // Timed in bash, because Node would add the cost of its own fork.
  const script = `for round in $(seq 15); do
      "$0" events --wait "$1" "$(printf "$2" "$3$round")" >/dev/null & sleep 0.06
      start=$EPOCHREALTIME; "$0" send @agent1 --quiet --thread "$3$round" -- hi; wait $! || exit 1; echo "$start $EPOCHREALTIME"
    done`;
  const rows: ReportRow[] = [];
  for (const [flag, template] of Object.entries({ '--thread': '%s', '--sql': "msg_thread = '%s'" })) {
    const { stdout } = await environment.start([
      'bash',
      '-c',
      script,
      getShimPath(environment),
      flag,
      template,
      flag.slice(2),
    ]).done;
    rows.push(
      buildRatioRow(
        `send to the end of events --wait ${flag}`,
        getMedian(parseDurations(stdout)),
        baselineMs,
        10,
        'baseline',
      ),
    );
  }
  return rows;
}

/** A stopped agent's subscriptions are inactive, so both cases can alternate in one environment. */
export async function measureSubscriptions(environment: TestEnvironment, fakeAgent: FakeAgentCli): Promise<ReportRow> {
  const owners = Array.from({ length: 5 }, (_, index) => `agent${index + 4}`);
  const buildFilters = (index: number) => [
    ['--cmd', `deploy ${index}`],
    ['--file', `*/file${index}.ts`],
    ['--idle', `agent${index}`],
    ['--thread', `t${index}`],
    ['--sql', `status_detail LIKE '%drop table t${index}%'`],
  ];
  for (let index = 0; index < 500; index++) {
    // 10 of the 500 subscriptions match every hook call.
    const filter = index < 10 ? ['--context', index < 5 ? 'tool:*' : '*:Bash'] : buildFilters(index)[index % 5];
    await environment.hcom('events', 'sub', ...filter, '--for', owners[index % owners.length]);
  }
  const hook = buildHookCommand(fakeAgent, 'Bash', { command: 'npm test' });
  const [timesWithSubscriptions, timesWithoutSubscriptions]: number[][] = [[], []];
  for (let round = 0; round < 3; round++) {
    for (const owner of owners) await environment.join(owner);
    timesWithSubscriptions.push(timeProcess(environment, hook, 150));
    await environment.hcom('stop', ...owners);
    timesWithoutSubscriptions.push(timeProcess(environment, hook, 150));
  }
  return buildRatioRow(
    'a hook, 500 subscriptions',
    getMedian(timesWithSubscriptions),
    getMedian(timesWithoutSubscriptions),
    1.5,
    'with none',
  );
}
