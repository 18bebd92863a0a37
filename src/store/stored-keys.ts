// Records that are stored as JSON keep the keys of format 6: workers, file inboxes and print runners that were started
// before an upgrade go on reading them. This file maps the properties whose names differ from those keys.

import type { Pane } from '../../terminals/index.ts';
import type { Agent, AgentKind } from './agent-record.ts';

interface AgentRow {
  readonly key: number;
  readonly record: string;
}

type StoredAgent = { -readonly [Property in keyof Agent]: Agent[Property] } & { isGuest?: boolean };

export interface KeyMapping<Value> {
  /** Returns a copy of `value` with the stored keys. */
  toStored(value: Value): object;
  /** Returns a copy of `stored` with the property names. */
  fromStored(stored: object): Value;
}

/**
 * `storedKeys` gives the stored key of each property that has another name. Other properties are stored as they are.
 */
export function createKeyMapping<Value extends object>(
  storedKeys: { readonly [Property in keyof Value]?: string },
): KeyMapping<Value> {
  const keysByProperty = new Map(Object.entries(storedKeys as Record<string, string>));
  const propertiesByKey = new Map([...keysByProperty].map(([property, key]) => [key, property]));
  return {
    toStored: (value) => renameKeys(value, keysByProperty),
    fromStored: (stored) => renameKeys(stored, propertiesByKey) as Value,
  };
}

const agentKeys: KeyMapping<Agent> = createKeyMapping<Agent>({
  deliveryMode: 'intake',
  executesMessages: 'runsMail',
  hasPromptUi: 'drawsPrompt',
  acceptsAllSenders: 'acceptsAll',

  adapterState: 'memo',
  hasInstructions: 'isBriefed',
  lastStopReason: 'lastEnding',
  continuationCount: 'prolongations',
  stopGateCount: 'sendBacks',
  wakeBlocker: 'obstacle',
  chainDepth: 'round',
});

const deviceKeys = createKeyMapping<NonNullable<Agent['device']>>({ deliveryMode: 'intake' });

export const paneKeys: KeyMapping<Pane> = createKeyMapping<Pane>({ ownershipToken: 'proof' });

export function serializeAgent(agent: Omit<Agent, 'key'>): string {
  const { pane, device } = agent;
  const nested = { pane: pane && paneKeys.toStored(pane), device: device && deviceKeys.toStored(device) };
  // The key has a column of its own.
  return JSON.stringify(Object.assign(agentKeys.toStored(agent as Agent), nested, { key: undefined }));
}

export function parseAgent({ key, record }: AgentRow): Agent {
  const agent: StoredAgent = agentKeys.fromStored(JSON.parse(record));
  agent.key = key;
  agent.pane &&= paneKeys.fromStored(agent.pane);
  agent.device &&= deviceKeys.fromStored(agent.device);
  // Format 6 has none of these three fields.
  agent.runId ??= 0;
  agent.privateDirectoryName ??= agent.token?.slice(0, 8) ?? agent.name;
  agent.kind = agent.isGuest ? 'mcp-client' : (agent.kind ?? inferKind(agent));
  return agent;
}

function inferKind({ device, subagent, launch, hasPromptUi, token }: Agent): AgentKind {
  if (device) return 'remote';
  if (subagent) return 'subagent';
  if (launch) return launch.printLog ? 'print' : hasPromptUi ? 'launched' : 'program';
  return token ? 'in-process' : 'joined';
}

function renameKeys(source: object, newKeys: ReadonlyMap<string, string>): object {
  const renamed: Record<string, unknown> = {};
  for (const key in source) renamed[newKeys.get(key) ?? key] = source[key as keyof typeof source];
  return renamed;
}
