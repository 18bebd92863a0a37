import {
  type BatchMember,
  findBatch,
  type LaunchBatch,
  listMembersAtStage,
  listRecentBatchIds,
} from '../../../../core/launch/launch-batches.ts';
import { waitForCondition } from '../../../../core/runtime/wait.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import { parseSeconds } from '../../../input/value-parsers.ts';
import type { Command } from '../../command.ts';

interface Options {
  readonly timeout?: number;
}

const exitCodes = { ready: 0, error: 1, blocked: 2, timeout: 2 } as const;

export const command: Command<Options> = {
  usage: ['events launch [BATCH] [--timeout SECONDS]'],
  summary: 'Wait until the agents of a launch are ready',
  details:
    'Without BATCH, it combines the launches of the past minute: your own, if you are an agent. Exits 0 when all ' +
    'are ready, 1 if one failed or there is no such launch, and 2 if one is blocked by a dialog or on timeout.',
  options: [
    ['--timeout <seconds>', 'how long to wait (default 30)', parseSeconds],
    ['--json', 'ignored: the output is always JSON'],
  ],
  examples: ['hcom events launch 2c548754 --timeout 60'],
  maxOperands: 1,

  async run({ runtime, writeStdout, signal }, { options: { timeout = 30 }, operands: [batchId], getCaller }) {
    const ids = batchId === undefined ? listRecentBatchIds(runtime.store, getCaller().agent?.name) : [batchId];
    const loadBatches = (): LaunchBatch[] => ids.flatMap((id) => findBatch(runtime.store, id) ?? []);
    if (loadBatches().length === 0) {
      const message =
        batchId === undefined ? 'No launches in the past minute' : `No launch has the batch id ${batchId}`;
      writeStdout(`${stringifySorted({ message, status: 'no_launches' })}\n`);
      return 1;
    }
    const isFinished = (): true | undefined => listMembersAtStage(loadBatches(), 'launching').length === 0 || undefined;
    await waitForCondition(runtime, isFinished, { timeoutMs: timeout * 1000, signal });
    const finalBatches = loadBatches();
    writeStdout(`${stringifySorted(toLaunchReportJson(finalBatches))}\n`);
    return exitCodes[getLaunchStatus(finalBatches)];
  },
};

function getLaunchStatus(batches: readonly LaunchBatch[]): keyof typeof exitCodes {
  if (listMembersAtStage(batches, 'failed').length > 0) return 'error';
  if (listMembersAtStage(batches, 'blocked').length > 0) return 'blocked';
  return listMembersAtStage(batches, 'launching').length > 0 ? 'timeout' : 'ready';
}

function toLaunchReportJson(batches: readonly LaunchBatch[]): object {
  const ready = listMembersAtStage(batches, 'ready');
  const failed = listMembersAtStage(batches, 'failed');
  const blocked = listMembersAtStage(batches, 'blocked');
  const [stillLaunching] = listMembersAtStage(batches, 'launching');
  const latest = batches.at(-1);
  return {
    status: getLaunchStatus(batches),
    expected: batches.flatMap(({ members }) => members).length,
    ready: ready.length,
    failed: failed.length,
    blocked: blocked.length,
    launcher: latest?.launcher,
    timestamp: latest?.timestamp,
    ...(batches.length === 1 ? { batch_id: latest?.id } : { batches: batches.map(({ id }) => id) }),
    ...(ready.length > 0 && { instances: ready.map(({ name }) => name) }),
    ...(failed.length > 0 && { failures: failed.map(formatNameAndReason) }),
    ...(stillLaunching && { timed_out: true, hint: `See its screen: hcom term ${stillLaunching.name}` }),
    ...(blocked[0] && {
      blockers: blocked.map(formatNameAndReason),
      hint: `Answer it in its pane: hcom attach ${blocked[0].name}`,
    }),
  };
}

function formatNameAndReason({ name, event }: BatchMember): string {
  return `${name}: ${event.data.reason}`;
}
