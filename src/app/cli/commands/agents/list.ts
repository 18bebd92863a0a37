import { quote } from 'shlex';
import { type Caller, requireIdentity } from '../../../../core/agents/caller.ts';
import { requireAgent, requireLiveAgent } from '../../../../core/agents/lookup.ts';
import { getDisplayName } from '../../../../core/agents/names.ts';
import { buildTreePrefixes } from '../../../../core/agents/spawn-tree.ts';
import { reapDeadAgents } from '../../../../core/lifecycle/dead-agents.ts';
import { listAgentOverviews, toOverviewJson } from '../../../../core/lifecycle/overview.ts';
import { HcomError } from '../../../../lib/errors.ts';
import type { Agent } from '../../../../store/agent-record.ts';
import { listStoppedAgents } from '../../../../store/agents.ts';
import type { Store } from '../../../../store/store.ts';
import { parseNonNegativeInteger } from '../../../input/value-parsers.ts';
import { formatOverviewsAsJson } from '../../../output/agents.ts';
import { formatAgentTable } from '../../agent-table.ts';
import type { Command } from '../../command.ts';
import { appendUnreadMessages } from '../../message-output.ts';

interface Options {
  readonly verbose?: boolean;
  readonly tree?: boolean;
  readonly json?: boolean;
  readonly names?: boolean;
  readonly format?: string;
  readonly sh?: boolean;
  readonly stopped?: boolean;
  readonly all?: boolean;
  readonly last?: number;
}

export const command: Command<Options> = {
  usage: ['list [OPTIONS]', 'list NAME|self [FIELD]', 'list --stopped [NAME]'],
  summary: 'List the agents, their status, and why any message is held',
  options: [
    ['-v, --verbose', 'add directory, pane, model and conversation'],
    ['--tree', 'show the spawn tree'],
    ['--json', 'print JSON'],
    ['--names', 'print only the names'],
    ['--format <template>', "a line for each agent, with JSON fields in braces: '{name} {status}'"],
    ['--sh', 'print one agent as shell exports'],
    ['--stopped', 'show stopped agents'],
    ['--last <count>', 'how many stopped agents (default 20)', parseNonNegativeInteger],
    ['--all', 'all stopped agents'],
  ],
  examples: ['hcom list', "hcom list --format '{name} {unread_count}'", 'hcom list luna directory'],
  maxOperands: 2,

  async run(context, { options, operands: [name, field], getCaller }) {
    const { store } = context.runtime;
    const caller = getCaller();
    if (!options.stopped && (name !== undefined || options.sh)) {
      const agent = name === undefined || name === 'self' ? requireIdentity(caller) : requireLiveAgent(store, name);
      context.writeStdout(formatSingleAgent(store, agent, field, options));
      return 0;
    }
    // Outside the daemon, no monitor may be running to detect dead agents.
    const shouldCheckAllProcesses = !context.isInDaemon;
    const agents = options.stopped
      ? selectStoppedAgents(store, name, options)
      : await reapDeadAgents(context.runtime, shouldCheckAllProcesses);
    context.writeStdout(formatAgentList(store, agents, options, caller));
    if (!options.json && !options.names && options.format === undefined) await appendUnreadMessages(context, caller);
    return 0;
  },
};

function selectStoppedAgents(store: Store, name: string | undefined, { all, last = 20 }: Options): Agent[] {
  if (name === undefined) return listStoppedAgents(store, all ? -1 : last);
  const agent = requireAgent(store, name);
  if (agent.stoppedAt) return [agent];
  throw new HcomError(`${getDisplayName(agent)} has not stopped. See: hcom list ${agent.name}`);
}

function formatAgentList(store: Store, agents: readonly Agent[], options: Options, caller: Caller): string {
  if (options.names) return agents.map((agent) => `${getDisplayName(agent)}\n`).join('');
  const tree = options.tree ? buildTreePrefixes(store, agents) : undefined;
  const agentOverviews = listAgentOverviews(store, tree ? [...tree.keys()] : agents);
  const getRowPrefix = (agent: Agent): string => tree?.get(agent) ?? '';
  const { format } = options;
  if (options.json) return formatOverviewsAsJson(agentOverviews);
  if (format !== undefined) {
    const expandTemplate = (fields: Record<string, unknown>): string =>
      format.replace(/\{(\w+)\}/g, (_, field) => formatField(fields, field));
    return agentOverviews.map((overview) => `${expandTemplate(toOverviewJson(overview))}\n`).join('');
  }
  if (agentOverviews.length > 0)
    return formatAgentTable(agentOverviews, {
      isVerbose: options.verbose,
      callerName: caller.agent?.name,
      getRowPrefix,
    });
  return options.stopped ? 'No agent has stopped.\n' : 'No agents. To launch one, see: hcom --help\n';
}

function formatSingleAgent(store: Store, agent: Agent, field: string | undefined, options: Options): string {
  const fields = {
    agent_id: agent.subagent?.id ?? null,
    directory: agent.directory,
    name: agent.name,
    parent_name: agent.subagent?.parent ?? null,
    session_id: agent.conversationId ?? null,
    status: agent.status.value === 'launching' ? 'pending' : agent.status.value,
    tool: agent.tool,
    transcript_path: agent.transcriptPath ?? '',
  };
  if (field !== undefined) return `${formatField(fields, field)}\n`;
  if (options.json) return `${JSON.stringify(fields)}\n`;
  if (!options.sh) return formatAgentTable(listAgentOverviews(store, [agent]), { isVerbose: true });
  const exports = {
    INSTANCE_NAME: fields.name,
    SID: fields.session_id ?? '',
    STATUS: fields.status,
    DIRECTORY: fields.directory,
  };
  return Object.entries(exports)
    .map(([key, value]) => `export HCOM_${key}=${quote(value)}\n`)
    .join('');
}

function formatField(fields: Record<string, unknown>, field: string): string {
  if (!Object.hasOwn(fields, field)) {
    throw new HcomError(`there is no field '${field}'. Choose from: ${Object.keys(fields).join(', ')}.`);
  }
  const value = fields[field] ?? '';
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}
