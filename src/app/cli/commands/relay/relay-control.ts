import { requireMembership, saveMembership } from '../../../../features/relay/membership.ts';
import { HcomError } from '../../../../lib/errors.ts';
import type { Command } from '../../command.ts';

export const allowCommand: Command = createControlCommand('allow', 'Let other devices launch, kill and type here');
export const denyCommand: Command = createControlCommand(
  'deny',
  'Keep other devices from launching, killing and typing here',
);

function createControlCommand(verb: 'allow' | 'deny', summary: string): Command {
  return {
    usage: [`relay ${verb} control`],
    summary,
    details: "With control, whoever has the relay's token can run any program here as you. It is off in a new relay.",
    examples: [`hcom relay ${verb} control`],
    maxOperands: 1,

    run({ runtime, writeStdout }, { operands: [permission = ''] }) {
      if (permission.toLowerCase() !== 'control')
        throw new HcomError(`expected 'control'. Run: hcom relay ${verb} control`);
      const allowsControl = verb === 'allow';
      saveMembership(runtime, { ...requireMembership(runtime.paths), allowsControl });
      writeStdout(`Other devices may ${allowsControl ? 'now' : 'not'} launch, kill or type here.\n`);
      return 0;
    },
  };
}
