import { listDeliveries } from '../../store/deliveries.ts';
import { markExpired } from '../../store/delivery-transitions.ts';
import { deleteDevice, listDeviceAgents } from '../../store/relay-devices.ts';
import { iterateOutgoingMessages } from '../../store/relay-messages.ts';
import type { Store } from '../../store/store.ts';
import { markRemoteAgentStopped } from './devices.ts';
import { parseDeviceSuffix } from './names.ts';

/**
 * Deletes a device and marks its agents stopped. Returns the number of unsent messages, which stay in the log as
 * expired.
 */
export function forgetDevice(store: Store, name: string): number {
  return store.write(() => {
    const unsent = Array.from(iterateOutgoingMessages(store, name), ({ id }) => id);
    for (const delivery of unsent.flatMap((id) => listDeliveries(store, id))) {
      if (parseDeviceSuffix(delivery.recipient) === name) markExpired(store, delivery);
    }
    for (const agent of listDeviceAgents(store, name)) markRemoteAgentStopped(store, agent);
    deleteDevice(store, name);
    return unsent.length;
  });
}
