import type { Caller } from '../../core/agents/caller.ts';
import type { CommandResult } from '../../core/runtime/command-result.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { callDevice } from '../../features/relay/calls.ts';
import { requireDevice } from '../../features/relay/devices.ts';
import { readMembership } from '../../features/relay/membership.ts';
import { createRequestId } from '../../store/idempotency-keys.ts';

/** `luna:BOXE`, but not `tag:api` or `bundle:1a2b3c4d`. */
const remoteTargetPattern = /^(?!(?:tag|bundle):[^:]*$)(@?[\w:-]+):([a-z][a-z0-9]*)$/i;

export interface DeviceTarget {
  /** The target without its `:DEVICE`. */
  readonly name: string;
  /** Undefined for this device. */
  readonly device?: string;
}

export function splitDeviceSuffix(target: string): { name: string; suffix?: string } {
  const [, name = target, suffix] = remoteTargetPattern.exec(target) ?? [];
  return { name, suffix };
}

/** The full name of the device that `prefix` names, or undefined for this device. */
export function resolveRemoteDevice({ paths, store }: RuntimeContext, prefix: string | undefined): string | undefined {
  const isLocal = prefix === undefined || prefix.toUpperCase() === readMembership(paths)?.device.name;
  return isLocal ? undefined : requireDevice(store, prefix).name;
}

/** Finds the device of a target. Without a relay a colon is part of the name, as in a conversation's title. */
export function resolveDeviceTarget(runtime: RuntimeContext, target: string, defaultDevice?: string): DeviceTarget {
  const { name, suffix } = readMembership(runtime.paths) ? splitDeviceSuffix(target) : { name: target };
  return { name, device: resolveRemoteDevice(runtime, suffix ?? defaultDevice) };
}

/** Runs a command on another device. Its output names that device's agents as they are addressed from here. */
export function callRemoteCommand(
  runtime: RuntimeContext,
  { agent, host }: Caller,
  device: string,
  { title, args, id = createRequestId() }: { readonly title: string; readonly args: string[]; readonly id?: string },
  signal: AbortSignal,
): Promise<CommandResult> {
  const request = { kind: 'command', id, title, args, caller: (host ?? agent)?.name, nameSuffix: device } as const;
  return callDevice(runtime, device, request, signal);
}
