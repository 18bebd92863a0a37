import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { encodeToken, extractCertificates } from '../../features/relay/invitation.ts';
import { joinRelay } from '../../features/relay/join.ts';
import type { Invitation, Membership } from '../../features/relay/membership.ts';
import { HcomError } from '../../lib/errors.ts';
import { readText } from '../../lib/fs/files.ts';
import type { OptionSpec } from '../input/option-spec.ts';
import type { CommandContext } from './context.ts';

export interface JoinOptions {
  readonly password?: string;
  readonly passwordFile?: string;
  readonly ca?: string;
  readonly as?: string;
}

export const joinOptions: readonly OptionSpec[] = [
  ['--password <password>', "the broker's password"],
  ['--password-file <path>', 'the same from a file, which keeps it out of ps and your history'],
  ['--ca <path>', "a private CA's certificate, to check the broker's against"],
  ['--as <name>', "this device's name, as in luna:BOXE"],
];

export async function joinAndReport(
  context: CommandContext,
  invitation: Invitation,
  options: JoinOptions,
): Promise<Membership> {
  const readOptionFile = (path: string): string => {
    const file = resolve(context.cwd, path);
    const text = statSync(file, { throwIfNoEntry: false })?.isDirectory() ? undefined : readText(file);
    if (text === undefined) throw new HcomError(`cannot read ${path}: no such file.`);
    return text;
  };
  const ca = options.ca === undefined ? invitation.ca : extractCertificates(readOptionFile(options.ca), options.ca);
  if (ca && !/^(mqtts|wss):/.test(invitation.broker)) {
    throw new HcomError('--ca is for a broker with mqtts:// or wss://.');
  }
  const password = options.passwordFile
    ? readOptionFile(options.passwordFile).replace(/[\r\n]+$/, '')
    : options.password;
  const choices = { password, name: options.as };
  const { membership, hasLeftAnother } = await joinRelay(context.runtime, { ...invitation, ca }, choices);
  context.writeStdout(`This device is ${membership.device.name} in the relay at ${membership.broker}.\n`);
  if (hasLeftAnother) {
    context.writeStdout(
      'It has left its earlier relay. Messages for those devices stay queued until they join this one.\n',
    );
  }
  return membership;
}

export function formatInvitation(membership: Membership): string {
  const password = membership.password === undefined ? '' : ", adding --password with the broker's password";
  return (
    `Run this on each other device${password}:\n\nhcom relay connect ${encodeToken(membership)}\n\n` +
    'Keep it secret: whoever has it can write to your agents, and read their screens and logs.\n'
  );
}
