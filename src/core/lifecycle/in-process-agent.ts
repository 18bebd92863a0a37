import { randomBytes } from 'node:crypto';
import { HcomError } from '../../lib/errors.ts';
import { getCurrentProcess, isRunning } from '../../lib/process/process-table.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgent } from '../../store/agents.ts';
import { findFirstUnreadId } from '../../store/deliveries.ts';
import { listOpenRequests } from '../../store/requests.ts';
import type { Store } from '../../store/store.ts';
import { getDisplayName, parseAgentName } from '../agents/names.ts';
import { registerAgent } from './join.ts';
import { markStopped } from './stop.ts';

// An in-process agent is one that the current hcom process serves for as long as it runs: a worker or a bridge.

export type InProcessAgentOptions = Pick<
  Agent,
  'name' | 'tag' | 'tool' | 'directory' | 'executesMessages' | 'acceptsAllSenders'
>;

/** Registers an agent for the duration of `serve`. Unread messages from an earlier run are kept. */
export async function withInProcessAgent(
  store: Store,
  options: InProcessAgentOptions,
  serve: (agent: Agent) => Promise<void>,
): Promise<void> {
  const name = parseAgentName(options.name);
  const agent = store.write(() => {
    const existingAgent = findAgent(store, name);
    if (existingAgent) assertReplaceable(store, existingAgent, options);
    return registerAgent(store, {
      ...options,
      kind: 'in-process',
      name,
      deliveryMode: 'pull',
      token: randomBytes(16).toString('hex'),
      process: getCurrentProcess(),
      // There is no conversation for `hcom restore` to resume, however the process exits.
      hasQuit: true,
    });
  });
  try {
    await serve(agent);
  } finally {
    markStopped(store, agent, { by: name, reason: 'closed' });
  }
}

function assertReplaceable(
  store: Store,
  existingAgent: Agent,
  { tool, acceptsAllSenders }: InProcessAgentOptions,
): void {
  const name = getDisplayName(existingAgent);
  if (existingAgent.process && isRunning(existingAgent.process)) {
    throw new HcomError(`${name} is running already. Choose another name, or end it first: hcom kill ${name}`);
  }
  // A message addressed to another kind of agent must never be executed as a command.
  const hasPendingMessages =
    findFirstUnreadId(store, existingAgent.name) !== undefined ||
    listOpenRequests(store, existingAgent.name).length > 0;
  if (hasPendingMessages && existingAgent.acceptsAllSenders && !acceptsAllSenders) {
    throw new HcomError(
      `requests that ${name} received under --accept-all still wait. Pass --accept-all again, or choose another name.`,
    );
  }
  if (existingAgent.tool === tool || (existingAgent.stoppedAt && !existingAgent.conversationId && !hasPendingMessages))
    return;
  throw new HcomError(`the name ${name} belongs to another agent (${existingAgent.tool}). Choose another.`);
}
