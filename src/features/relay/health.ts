import { findRunningDaemon } from '../../core/runtime/daemon-address.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { getErrorMessage } from '../../lib/errors.ts';
import {
  type Device,
  listDeviceAgents,
  listDevices,
  type RelayConnectionRecord,
  readConnectionRecord,
} from '../../store/relay-devices.ts';
import { countOutgoing } from '../../store/relay-messages.ts';
import { type Membership, readMembership } from './membership.ts';

/** The relay's status. Contains no secrets. */
export interface RelayHealth extends Omit<RelayConnectionRecord, 'isConnected'> {
  readonly kind: 'not_configured' | 'disabled' | 'waiting' | 'starting' | 'connected' | 'error';
  readonly broker?: string;
  readonly localDeviceName?: string;
  readonly allowsControl?: boolean;
  readonly devices: readonly (Device & { readonly agents: number; readonly unsent: number })[];
}

export function getRelayHealth({ store, paths }: RuntimeContext): RelayHealth {
  let membership: Membership | undefined;
  try {
    membership = readMembership(paths);
  } catch (error) {
    return { kind: 'error', problem: getErrorMessage(error), dropped: {}, devices: [] };
  }
  if (!membership) return { kind: 'not_configured', dropped: {}, devices: [] };
  const { broker, device, allowsControl, isEnabled } = membership;
  const { isConnected, problem: errorMessage, ...record } = readConnectionRecord(store);
  const connectionKind = isConnected ? 'connected' : errorMessage ? 'error' : 'starting';
  const kind = !isEnabled ? 'disabled' : findRunningDaemon(paths) ? connectionKind : 'waiting';
  const devices = listDevices(store).map((other) => ({
    ...other,
    isReachable: kind === 'connected' ? other.isReachable : 0,
    agents: listDeviceAgents(store, other.name).length,
    unsent: countOutgoing(store, other.name),
  }));
  return {
    ...record,
    kind,
    problem: isEnabled ? errorMessage : undefined,
    broker,
    localDeviceName: device.name,
    allowsControl,
    devices,
  };
}

export function describeRelay({ kind, broker, localDeviceName }: RelayHealth): string {
  return {
    not_configured: 'not set up',
    disabled: 'off',
    waiting: 'waiting for the hub',
    starting: `connecting to ${broker}`,
    connected: `connected to ${broker} as ${localDeviceName}`,
    error: 'not connected',
  }[kind];
}

/** The `relay` field of `status --json`. */
export function toRelayStatusJson(health: RelayHealth): object {
  const { kind, broker, localDeviceName, allowsControl, lastPush, problem: errorMessage, dropped, devices } = health;
  return {
    configured: kind !== 'not_configured',
    enabled: kind !== 'not_configured' && kind !== 'disabled',
    broker: broker ?? null,
    last_push: lastPush === undefined ? null : lastPush / 1000,
    health: { kind, reason: errorMessage ?? null },
    raw: { dropped },
    device: localDeviceName ?? null,
    allows_control: allowsControl ?? false,
    devices: devices.map(({ name, isReachable, agents, unsent }) => ({
      name,
      reachable: !!isReachable,
      agents,
      unsent,
    })),
  };
}
