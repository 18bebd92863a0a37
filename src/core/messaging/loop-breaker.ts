import type { Agent, AgentRun } from '../../store/agent-record.ts';
import type { Message } from '../../store/messages.ts';
import type { Store } from '../../store/store.ts';
import { recordLifecycleEvent } from '../agents/lifecycle-events.ts';
import { pauseAgent, setChainDepth, unpauseAgent } from '../agents/transitions.ts';

// A message's chain depth (`data.round`) is one more than that of the messages its author last read, so a cycle of any
// number of agents is counted like a pair. A non-hcom tool call or input from the user resets an agent's depth.

/** Pauses `recipients` at every multiple of `limit`, so that unpaused agents get another `limit` messages. */
export function pauseIfLooping(store: Store, recipients: readonly Agent[], chainDepth: number, limit: number): void {
  if (limit === 0 || chainDepth % limit !== 0) return;
  for (const agent of recipients.filter(({ isPaused, kind }) => !isPaused && kind !== 'remote')) {
    pauseAgent(store, agent);
    recordLifecycleEvent(store, agent, 'paused', 'hcom', {
      reason: `${chainDepth} consecutive messages with no tool call or user input in between`,
    });
  }
}

/** Returns the agents that had been paused. */
export function unpauseAgents(store: Store, agents: readonly Agent[], by: string): Agent[] {
  const paused = agents.filter(({ isPaused, kind }) => isPaused && kind !== 'remote');
  for (const agent of paused) {
    unpauseAgent(store, agent);
    recordLifecycleEvent(store, agent, 'unpaused', by);
  }
  return paused;
}

/** Sets the chain depth of an agent that has read `messages`. One without a depth, as from the user, resets it. */
export function updateChainDepth(store: Store, run: AgentRun, messages: readonly Message[]): void {
  const countedMessages = messages.filter(({ data }) => data.sender_kind !== 'system' && data.intent !== 'ack');
  if (countedMessages.length === 0) return;
  const depths = countedMessages.flatMap(({ data }) => data.round ?? []);
  setChainDepth(store, run, depths.length < countedMessages.length ? undefined : Math.max(...depths));
}
