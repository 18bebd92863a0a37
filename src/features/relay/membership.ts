import { randomBytes, randomInt } from 'node:crypto';
import { basename, join } from 'node:path';
import type { Paths } from '../../core/runtime/paths.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { HcomError } from '../../lib/errors.ts';
import { readText, writeFileAtomic } from '../../lib/fs/files.ts';
import { readConnectionRecord, saveConnectionRecord } from '../../store/relay-devices.ts';

/** The content of a token: the settings that all devices of a relay share. The property names are serialized. */
export interface Invitation {
  /** A URL without credentials. */
  readonly broker: string;
  readonly username?: string;
  /** PEM CA certificates that verify the broker instead of the system's. */
  readonly ca?: string;
  /** 32 bytes, as base64url. */
  readonly key: string;
}

export interface DeviceIdentity {
  /** Random. It appears in topics, so the broker can see it. */
  readonly id: string;
  /** The suffix in `luna:BOXE`. */
  readonly name: string;
}

/** This device's relay settings, stored as JSON at `getMembershipPath`. */
export interface Membership extends Invitation {
  readonly password?: string;
  readonly device: DeviceIdentity;
  readonly isEnabled: boolean;
  /** Whether other devices may launch, kill and type into agents on this device. */
  readonly allowsControl: boolean;
}

export const deviceNamePattern = /^[A-Z][A-Z0-9]{1,15}$/;

/** Always under `~/.hcom`, because the state directory may be inside a project. */
export function getMembershipPath(paths: Paths): string {
  return join(paths.home, 'relay', `${basename(paths.run)}.json`);
}

export function readMembership(paths: Paths): Membership | undefined {
  const path = getMembershipPath(paths);
  const text = readText(path);
  if (text === undefined) return undefined;
  try {
    const membership = JSON.parse(text) as Membership;
    if (membership.key && membership.broker && membership.device.id) return membership;
  } catch {
    // The message of `JSON.parse` would quote the key.
  }
  throw new HcomError(`${path} is corrupt. Remove it, then join again with: hcom relay connect`);
}

export function requireMembership(paths: Paths): Membership {
  const membership = readMembership(paths);
  if (membership) return membership;
  throw new HcomError('this device is in no relay. Make one with `hcom relay new`, or join one: hcom relay connect');
}

export function saveMembership({ paths, store }: RuntimeContext, membership: Membership): void {
  writeFileAtomic(getMembershipPath(paths), `${JSON.stringify(membership, undefined, 2)}\n`, { symlink: 'follow' });
  // This commit also makes the daemon check the file.
  saveConnectionRecord(store, { ...readConnectionRecord(store), problem: undefined });
}

/** Reuses the `previous` identity, so that messages queued for this device survive a key change. */
export function resolveDeviceIdentity(
  previous: DeviceIdentity | undefined,
  requestedName: string | undefined,
): DeviceIdentity {
  const name = requestedName?.toUpperCase() ?? previous?.name ?? generateDeviceName();
  if (deviceNamePattern.test(name)) return { id: previous?.id ?? randomBytes(8).toString('hex'), name };
  throw new HcomError(`a device's name is 2 to 16 letters and digits, starting with a letter, not '${requestedName}'.`);
}

function generateDeviceName(): string {
  const syllable = ['BCDFGHJKLMNPQRSTVWXZ', 'AEIOUY'];
  return [...syllable, ...syllable].map((alphabet) => alphabet.charAt(randomInt(alphabet.length))).join('');
}
