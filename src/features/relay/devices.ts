import { endRun, markRemoteAgentUnreachable } from '../../core/agents/transitions.ts';
import { HcomError } from '../../lib/errors.ts';
import type { Agent } from '../../store/agent-record.ts';
import {
  type Device,
  findDevice,
  findDeviceByPrefix,
  listDeviceAgents,
  listDevices,
  saveDevice,
} from '../../store/relay-devices.ts';
import type { Store } from '../../store/store.ts';

export function requireDevice(store: Store, namePrefix: string): Device {
  const device = findDeviceByPrefix(store, namePrefix);
  if (device) return device;
  const names = listDevices(store).map(({ name }) => name);
  const hint = names.length > 0 ? `Choose from ${names.join(', ')}.` : 'See: hcom relay status';
  throw new HcomError(`no other device is named '${namePrefix}'. ${hint}`);
}

/** The device's agents stay live, and messages for them stay queued. */
export function markUnreachable(store: Store, name: string): void {
  store.write(() => {
    const device = findDevice(store, name);
    if (!device?.isReachable) return;
    const now = Date.now();
    saveDevice(store, { ...device, isReachable: 0, changedAt: now });
    for (const agent of listDeviceAgents(store, name)) markRemoteAgentUnreachable(store, agent);
  });
}

/** Marks the local copy of a remote agent stopped. Its own device logs the reason. */
export function markRemoteAgentStopped(store: Store, agent: Agent): void {
  endRun(store, agent, { context: 'exit:gone' });
}
