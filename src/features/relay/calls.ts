import type { CommandResult } from '../../core/runtime/command-result.ts';
import { createFailedResult } from '../../core/runtime/command-result.ts';
import { findRunningDaemon } from '../../core/runtime/daemon-address.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { waitForCondition } from '../../core/runtime/wait.ts';
import { HcomError } from '../../lib/errors.ts';
import { createRequestId } from '../../store/idempotency-keys.ts';
import { deleteRelayCall, enqueueRelayCall, findRelayCall } from '../../store/relay-calls.ts';
import { findDevice } from '../../store/relay-devices.ts';
import { requireMembership } from './membership.ts';
import type { PeerRequest } from './protocol.ts';

/** A daemon that has just started needs this long to discover its peers. */
const reachableTimeoutMs = 3000;
const responseTimeoutMs = 11 * 60_000;

/**
 * Sends `request` to `device` through the daemon. Fails if it is unreachable: a queued command could run hours later.
 */
export async function callDevice(
  runtime: RuntimeContext,
  device: string,
  request: PeerRequest<'command' | 'off'>,
  signal: AbortSignal,
): Promise<CommandResult> {
  const { store, paths } = runtime;
  const key = { id: request.kind === 'command' ? request.id : createRequestId(), device };
  const isReachable = (): boolean =>
    findDevice(store, device)?.isReachable === 1 && findRunningDaemon(paths) !== undefined;
  if (!requireMembership(paths).isEnabled) throw new HcomError('the relay is off. Turn it on with: hcom relay on');
  if (!(await waitForCondition(runtime, () => isReachable() || undefined, { timeoutMs: reachableTimeoutMs, signal }))) {
    throw new HcomError(`${device} is unreachable, so nothing was run. See: hcom relay status`);
  }
  const noResponseResult = createFailedResult(
    `no response from ${device}. The command may have run there, and is not sent again.`,
  );
  const pollResult = (): CommandResult | undefined => {
    const call = findRelayCall(store, key);
    if (call?.result) return JSON.parse(call.result) as CommandResult;
    // A running daemon stores a result for every call that it has taken.
    return call && (call.isTaken ? findRunningDaemon(paths) : isReachable()) ? undefined : noResponseResult;
  };
  enqueueRelayCall(store, key, request);
  try {
    return (await waitForCondition(runtime, pollResult, { timeoutMs: responseTimeoutMs, signal })) ?? noResponseResult;
  } finally {
    deleteRelayCall(store, key);
  }
}
