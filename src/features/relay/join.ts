import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import {
  type Invitation,
  type Membership,
  readMembership,
  resolveDeviceIdentity,
  saveMembership,
} from './membership.ts';

/** Joins a relay, replacing any previous membership. Saves nothing unless the broker accepts the connection. */
export async function joinRelay(
  runtime: RuntimeContext,
  invitation: Invitation,
  { password, name }: { readonly password?: string; readonly name?: string },
): Promise<{ membership: Membership; hasLeftAnother: boolean }> {
  const previous = readMembership(runtime.paths);
  const sameRelayMembership = previous?.key === invitation.key ? previous : undefined;
  const membership = {
    ...invitation,
    password: password ?? (previous?.broker === invitation.broker ? previous.password : undefined),
    device: resolveDeviceIdentity(previous?.device, name),
    isEnabled: true,
    allowsControl: sameRelayMembership?.allowsControl ?? false,
  };
  const { connectToBroker } = await import('./broker.ts');
  await (await connectToBroker(membership)).endAsync();
  saveMembership(runtime, membership);
  return { membership, hasLeftAnother: previous !== undefined && !sameRelayMembership };
}
