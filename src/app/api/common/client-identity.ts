import { randomUUID } from 'node:crypto';
import { type CallerProcess, identifyCaller, listConversationIds } from '../../../core/agents/caller.ts';
import { getDisplayName } from '../../../core/agents/names.ts';
import { markMcpClient } from '../../../core/agents/transitions.ts';
import { joinAgent } from '../../../core/lifecycle/join.ts';
import type { RuntimeContext } from '../../../core/runtime/runtime-context.ts';
import { HcomError } from '../../../lib/errors.ts';
import { isDescendantProcess } from '../../../lib/process/process-table.ts';
import type { Agent } from '../../../store/agent-record.ts';
import { listLiveAgents } from '../../../store/agents.ts';
import type { Store } from '../../../store/store.ts';

/** The agent that an MCP client acts as, and the `origin` that identifies it to commands. */
export interface McpClientIdentity {
  readonly agent: Agent;
  readonly origin: CallerProcess;
  /** True if the client was not an agent before it connected. */
  readonly hasJoined: boolean;
}

/** A client that is already an agent keeps its identity. Any other client joins, as `name` if provided. */
export function resolveMcpClient(
  runtime: RuntimeContext,
  clientOrigin: CallerProcess,
  name: string | undefined,
): McpClientIdentity {
  const { store } = runtime;
  const caller = identifyCaller(store, clientOrigin);
  if (caller.host) return { agent: caller.host, origin: clientOrigin, hasJoined: false };
  const agent = joinAgent(runtime, { ...caller, tool: caller.tool ?? 'mcp' }, clientOrigin, { as: name });
  if (listConversationIds(clientOrigin.env).length > 0) return { agent, origin: clientOrigin, hasJoined: true };
  if (agent.process || agent.conversationId) {
    throw new HcomError(`${getDisplayName(agent)} is running elsewhere. Choose another name.`);
  }
  const token = markMcpClient(store, agent, randomUUID())?.token;
  return {
    agent,
    origin: { ...clientOrigin, env: { ...clientOrigin.env, HCOM_PROCESS_ID: token, HCOM_TOOL: 'mcp' } },
    hasJoined: true,
  };
}

/** Finds the host by process ancestry: a CLI may omit its variables from an MCP server, and never updates them. */
export function resolveServerOrigin(store: Store, { env, cwd, pid, parentPid }: CallerProcess): CallerProcess {
  const host = listLiveAgents(store).find(
    ({ process, kind }) => process && kind !== 'remote' && isDescendantProcess(pid, process.pid),
  );
  if (!host) return { env, cwd, pid, parentPid };
  const staleIds = host.hookParent === parentPid && host.token ? listConversationIds(env) : [];
  const currentVariables = Object.entries(env).filter(([, value = '']) => !staleIds.includes(value));
  return { env: { ...Object.fromEntries(currentVariables), HCOM_PROCESS_ID: host.token }, cwd, pid, parentPid };
}
