import {
  generateRelayKey,
  parseBrokerUrl,
  publicBroker,
  publicBrokerNotice,
} from '../../../../features/relay/invitation.ts';
import type { Command } from '../../command.ts';
import { formatInvitation, type JoinOptions, joinAndReport, joinOptions } from '../../relay-join.ts';

export const command: Command<JoinOptions & { readonly broker?: string }> = {
  usage: ['relay new [--broker URL] [OPTIONS]'],
  summary: 'Create a relay with a new key, and print the line that joins other devices to it',
  details: `Without --broker it uses the public ${publicBroker}. A user name goes in the URL, and is hcom by default.`,
  options: [
    ['--broker <url>', 'an MQTT 5 broker: mqtts://[USER@]HOST[:PORT], mqtt://, wss:// or ws://'],
    ...joinOptions,
  ],
  examples: ['hcom relay new --broker mqtts://broker.example.com --password-file pw --as LAPT'],
  maxOperands: 0,

  async run(context, { options }) {
    if (options.broker === undefined) await context.writeAndFlush({ stdout: `${publicBrokerNotice}\n` });
    const { password, ...address } = parseBrokerUrl(options.broker ?? publicBroker);
    context.writeStdout(
      formatInvitation(await joinAndReport(context, { ...address, key: generateRelayKey() }, { password, ...options })),
    );
    return 0;
  },
};
