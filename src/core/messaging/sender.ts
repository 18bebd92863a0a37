import { HcomError } from '../../lib/errors.ts';
import type { Agent } from '../../store/agent-record.ts';
import { type Caller, isRestricted } from '../agents/caller.ts';
import { userName } from '../agents/names.ts';

export interface Sender {
  readonly from: string;
  /** The sending agent; undefined for the user and other external senders. */
  readonly agent?: Agent;
  /** The actual sender, if it differs from `from`. */
  readonly via?: string;
  /** The agent that ran the command, regardless of the name that it gave. */
  readonly author?: Agent;
  /** Recipients that execute messages reject this sender, unless they were started with `--accept-all`. */
  readonly isRestricted: boolean;
}

/** `externalName` comes from `--from` or `-b`. In the user's own shell, the sender defaults to the user. */
export function resolveSender(caller: Caller, externalName?: string): Sender {
  const { agent, host, tool } = caller;
  const common = { author: agent ?? host, isRestricted: isRestricted(caller) };
  if (externalName !== undefined) {
    if (agent?.kind === 'subagent')
      throw new HcomError('a subagent cannot use --from or -b. Send under your own --name.');
    return { ...common, from: parseExternalName(externalName), via: host?.name ?? agent?.name ?? tool };
  }
  if (agent) {
    const isOwnName = !host || host.name === agent.name || host.name === agent.subagent?.parent;
    return { ...common, from: agent.name, agent, via: isOwnName ? undefined : host.name };
  }
  if (!tool) return { ...common, from: userName };
  throw new HcomError('you have not joined the team. Run `hcom start` first, or send with --from NAME.');
}

/** Whether the user sent it, and not an agent using the user's name. */
export function isFromUser({ from, via }: { readonly from: string; readonly via?: string }): boolean {
  return from === userName && via === undefined;
}

function parseExternalName(name: string): string {
  const isPlain = /^[\p{L}\p{N}][\p{L}\p{N} _.:/+=-]*$/u.test(name) && name.length <= 50;
  if (isPlain && !/^hcom(-events|-launcher)?$/i.test(name)) return name;
  throw new HcomError(`--from takes a name of up to 50 letters, digits, spaces and _ . : / + = -, not '${name}'.`);
}
