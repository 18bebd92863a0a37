import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TestEnvironment } from '../../test/support/test-environment.ts';
import { getMedian, getShimPath, parseDurations, type ReportRow } from './measure.ts';

/** Times `job`, and the sends that run in a loop concurrently with it. Throws if a send fails. */
export async function measureConcurrentSends(
  environment: TestEnvironment,
  label: string,
  job: () => Promise<unknown>,
): Promise<ReportRow> {
  const doneFile = join(environment.root, 'done');
  const script = `until [ -e "$1" ]; do
      start=$EPOCHREALTIME; "$0" send @bigboss --quiet -- hi || exit 1; echo "$start $EPOCHREALTIME"; sleep 0.01
    done`;
  const sender = environment.start(['bash', '-c', script, getShimPath(environment), doneFile]).done;
  const startedAt = performance.now();
  await job();
  const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
  writeFileSync(doneFile, '');
  const { code, stdout, stderr } = await sender;
  rmSync(doneFile);
  if (code !== 0) throw new Error(`a send failed during ${label}: ${stderr}`);
  const sendTimes = parseDurations(stdout);
  const sendSummary = `${getMedian(sendTimes).toFixed(1)} ms, at worst ${Math.max(...sendTimes).toFixed(0)} ms`;
  return { label, measured: `${seconds} s; a send meanwhile ${sendSummary}` };
}
