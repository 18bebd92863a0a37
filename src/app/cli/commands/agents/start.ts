import { basename } from 'node:path';
import { createGenericCli, findCli } from '../../../../../hooks/index.ts';
import { borrowPane } from '../../../../../terminals/index.ts';
import { isRestricted, listConversationIds } from '../../../../core/agents/caller.ts';
import { buildInstructions } from '../../../../core/agents/instructions.ts';
import { resolveAgentName } from '../../../../core/agents/lookup.ts';
import { parseAgentName } from '../../../../core/agents/names.ts';
import { validateTag } from '../../../../core/launch/plan.ts';
import { areHooksAdded } from '../../../../core/launch/settings-hooks.ts';
import { createTerminalContext } from '../../../../core/launch/terminal-context.ts';
import { joinAgent, rejoinOrphan } from '../../../../core/lifecycle/join.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { formatSuggestion } from '../../../../lib/text/format.ts';
import type { Agent } from '../../../../store/agent-record.ts';
import { listLiveAgents } from '../../../../store/agents.ts';
import type { Command, Invocation } from '../../command.ts';
import type { CommandContext } from '../../context.ts';
import {
  identifyCallerLeniently,
  launchAndReport,
  type PlacementOptions,
  placementOptions,
  resolvePlacement,
} from '../../launch-helpers.ts';

interface Options extends PlacementOptions {
  readonly as?: string;
  readonly orphan?: string;
  readonly agent?: boolean;
  readonly acceptAll?: boolean;
}

export const command: Command<Options> = {
  usage: ['start [--as NAME]', 'start [OPTIONS] [--] COMMAND…'],
  summary: 'Register the caller as an agent, or run any terminal program as one',
  details:
    'Without a command, the caller joins. It reads its messages with hcom listen, unless hcom hooks add has ' +
    'installed hooks in its CLI. With a command, the program gets a pane and each message is pasted in as raw ' +
    'input. Because the program may execute that input, it rejects messages from sandboxed or remote agents ' +
    'unless you pass --accept-all or --agent. Put -- first if the program shares an option with hcom.',
  options: [
    ['--as <name>', 'use this name, or reclaim it with its unread messages'],
    ['--orphan <name|pid>', 'register a stopped agent again if its process still runs'],
    ['--agent', 'the program is an AI agent: give it instructions, and show the sender of each message'],
    ['--accept-all', 'let sandboxed and remote agents write to the program'],
    ...placementOptions,
  ],
  examples: ['hcom start --as ci', 'hcom start --tag repl --terminal tmux -- python3', 'hcom start --agent -- aider'],
  allowsUnknownOptions: true,

  run(context, invocation) {
    rejectUnknownOption(invocation.operands);
    const [executable, ...args] = [...invocation.operands, ...(invocation.trailingArgs ?? [])];
    if (executable !== undefined) return startProgram(context, invocation, executable, args);
    const { orphan } = invocation.options;
    return orphan
      ? printJoinInstructions(context, rejoinOrphan(context.runtime, orphan))
      : joinCaller(context, invocation);
  },
};

/** An option before the program's name belongs to hcom, so an unknown one is an error. */
function rejectUnknownOption([first]: readonly string[]): void {
  if (!first?.startsWith('-')) return;
  const knownOptions = command.options?.map(([flags]) => flags.replace(/ .*/, '')) ?? [];
  throw new HcomError(`unknown option '${first}'.${formatSuggestion(first, knownOptions)} See: hcom start --help`);
}

async function joinCaller(context: CommandContext, { options, callerName }: Invocation<Options>): Promise<number> {
  const { runtime, requestId } = context;
  validateTag(options.tag);
  const subagent = callerName && listLiveAgents(runtime.store).find((agent) => agent.subagent?.id === callerName);
  const caller = identifyCallerLeniently(context, subagent ? subagent.name : callerName);
  const as =
    options.as ??
    (callerName === undefined || caller.host ? undefined : resolveAgentName(runtime.store, callerName)?.name);
  const tag = options.tag ?? runtime.config.getString('tag', context);
  const cli = caller.host || listConversationIds(context.env).length === 0 ? undefined : findCli(caller.tool ?? '');
  // Locating the CLI's settings and terminal requires the caller's full environment.
  if (cli) context.requireOwnProcess();
  const hasHooks = cli !== undefined && (await areHooksAdded(runtime, cli, context.env));
  const pane = hasHooks && !cli.sharesServer ? await borrowPane(createTerminalContext(runtime, context)) : undefined;
  printJoinInstructions(context, joinAgent(runtime, caller, context, { as, tag, pane, requestId }));
  if (cli && !hasHooks)
    context.writeStderr(`[tip] For automatic message delivery, the user can run: hcom hooks add ${cli.name}\n`);
  return 0;
}

function printJoinInstructions({ runtime, writeStdout }: CommandContext, agent: Agent): number {
  writeStdout(`[hcom:${agent.name}]\n${buildInstructions(runtime, agent)}\n`);
  return 0;
}

function startProgram(
  context: CommandContext,
  { options, callerName }: Invocation<Options>,
  executable: string,
  args: string[],
): Promise<number> {
  context.requireOwnProcess();
  const caller = identifyCallerLeniently(context, callerName);
  // Users pre-approve `hcom start` so that agents can join, and the Rust hcom wrote such permission rules. That
  // approval must not extend to running arbitrary programs.
  if (context.argv[0] === 'start' && (caller.host ? isRestricted(caller) : caller.tool !== undefined)) {
    throw new HcomError('an agent must pass --go first, so that its CLI asks for approval: hcom --go start -- COMMAND');
  }
  const cli = createGenericCli({ name: basename(executable), executable });
  return launchAndReport(context, caller, {
    ...resolvePlacement(context, caller, options, { cli, count: 1 }),
    args,
    name: options.as === undefined ? undefined : parseAgentName(options.as),
    program: { executesMessages: !options.agent, acceptsAllSenders: options.acceptAll },
  });
}
