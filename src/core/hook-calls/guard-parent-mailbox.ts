import type { HookAnswer } from '../../../hooks/index.ts';
import { getDisplayName, resolveDisplayName } from '../agents/names.ts';
import { addNameOption } from './hcom-calls.ts';
import type { HookCall } from './step.ts';

const listenCommandPattern = /(?:^|[\s/;&|('"`])hcom\s+(?:--name[ =]\S+\s+)?listen\b[^;&|\n]*/g;

/**
 * Only a hook can distinguish a subagent's commands from its parent's. This step refuses a subagent's `listen` that
 * would run under the parent's name, for example inside `bash -c`, where hcom cannot insert `--name`.
 */
export function guardParentMailbox({ runtime, cli, agent, event }: HookCall): HookAnswer | undefined {
  if (!(event.subagent || agent.kind === 'subagent') || event.kind !== 'tool-start') return undefined;
  const originalCommand = event.call.command ?? '';
  const command = cli.hooks?.subagentsCanJoin ? addNameOption(originalCommand, 'itself') : originalCommand;
  const parent = agent.subagent ? resolveDisplayName(runtime.store, agent.subagent.parent) : getDisplayName(agent);
  const readsParentMailbox = (call: string): boolean => {
    const name = /--name[ =]["']?([\w-]+)/.exec(call)?.[1]?.toLowerCase();
    return name === undefined || name === (agent.subagent?.parent ?? agent.name) || name === parent.toLowerCase();
  };
  if (!command.match(listenCommandPattern)?.some(readsParentMailbox)) return undefined;
  return { refusal: `That command would read the mailbox of ${parent}, your parent agent.` };
}
