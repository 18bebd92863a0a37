import type { AgentCli, HookEvent } from '../../../hooks/index.ts';
import {
  findParentProcess,
  identifyProcess,
  isDescendantProcess,
  isPidInUse,
} from '../../lib/process/process-table.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgentByConversation, findAgentByToken } from '../../store/agents.ts';
import type { Store } from '../../store/store.ts';
import type { CallerProcess } from '../agents/caller.ts';
import { attachHooks } from '../agents/transitions.ts';

/** The live agent that a hook call belongs to. A nested CLI inherits the token, but not the process or conversation. */
export function resolveHookAgent(
  store: Store,
  cli: AgentCli,
  event: HookEvent,
  origin: CallerProcess,
): Agent | undefined {
  const token = origin.env.HCOM_PROCESS_ID;
  const launched = token ? findAgentByToken(store, token) : undefined;
  if (launched?.tool === cli.name && isOwnHook(launched, event, origin))
    return launched.stoppedAt ? undefined : launched;
  const joined = event.conversationId ? findAgentByConversation(store, event.conversationId) : undefined;
  if (!joined || joined.stoppedAt || joined.kind !== 'joined') return undefined;
  return joined.deliveryMode === 'pull' ? bindJoinedAgent(store, joined, origin) : joined;
}

/**
 * Handles the first hook call of a self-joined agent. `parentPid` is recorded as its process only if it runs in a pane:
 * otherwise it may be a server that many conversations share, which `hcom kill` must never terminate.
 */
function bindJoinedAgent(store: Store, agent: Agent, { parentPid }: CallerProcess): Agent | undefined {
  return attachHooks(
    store,
    agent,
    agent.pane && { process: identifyProcess(parentPid), terminalProcess: findParentProcess(parentPid) },
  );
}

function isOwnHook({ hookParent, conversationId, process }: Agent, event: HookEvent, origin: CallerProcess): boolean {
  if (hookParent === undefined || hookParent === origin.parentPid) return true;
  if (conversationId !== undefined && conversationId === event.conversationId) return true;
  // Some CLIs restart themselves under their launcher.
  return !isPidInUse(hookParent) && process !== undefined && isDescendantProcess(origin.pid, process.pid);
}
