// A plugin writes a `HookEvent` as JSON to the stdin of `hcom hook CLI`, and reads a `PluginAnswer` from its stdout.
import type { HookAnswer, HookEvent, HookProtocol } from '../hook-event.ts';
import { asObject, asObjectArray, asString, type JsonObject, parseJsonObject } from './json.ts';

/** Serialized into plugin stubs, which outlive an upgrade, so the property names are a stored format. */
export interface PluginOptions {
  readonly cliName: string;
  /** The absolute path of the shim. */
  readonly front: string;
  readonly approvedCommands: readonly string[];
  /** Set for the plugin that `hcom hooks add` installs, which every session loads. */
  readonly isForJoined?: boolean;
}

export interface PluginAnswer extends HookAnswer {
  readonly agentDirectory?: string;
}

/** JSON keys that differ from our property names. A plugin loaded by an earlier release keeps running, and uses them. */
const wireKeys = { isFromUser: 'isFromPerson', agentDirectory: 'agentFolder' } as const;

const acceptAny = (): boolean => true;

/** For each event kind that plugins send, a validator of the fields that the core relies on. */
const validatorsByKind: Readonly<Record<string, (event: JsonObject) => boolean>> = {
  'session-start': acceptAny,
  prompt: ({ text }) => typeof text === 'string',
  'tool-start': ({ call }) => isToolCall(call),
  'tool-end': ({ results }) => Array.isArray(results) && asObjectArray(results).every(({ call }) => isToolCall(call)),
  approval: ({ call }) => call === undefined || isToolCall(call),
  'turn-end': acceptAny,
  interrupted: acceptAny,
  'turn-failed': ({ error }) => typeof error === 'string',
  'wake-check': acceptAny,
  'compact-start': acceptAny,
  'compact-end': acceptAny,
  'session-end': acceptAny,
};

export const pluginProtocol: HookProtocol = {
  variables: [],
  startsAtLaunch: true,
  parse(payload) {
    const event = asObject(payload);
    const kind = asString(event.kind) ?? '';
    if (
      Object.hasOwn(validatorsByKind, kind) &&
      validatorsByKind[kind]?.(event) &&
      typeof event.contextLimit === 'number'
    ) {
      const { [wireKeys.isFromUser]: isFromUser, ...fields } = event;
      return (kind === 'prompt' ? { ...fields, isFromUser } : payload) as HookEvent;
    }
    throw new Error("expected a plugin event: a JSON object with a kind, that kind's fields and contextLimit");
  },
  reply: (_event, answer, agentDirectory) => ({
    stdout: JSON.stringify({ ...answer, [wireKeys.agentDirectory]: agentDirectory }),
  }),
};

export function serializePluginEvent(event: HookEvent): string {
  if (event.kind !== 'prompt') return JSON.stringify(event);
  const { isFromUser, ...fields } = event;
  return JSON.stringify({ ...fields, [wireKeys.isFromUser]: isFromUser });
}

/** Returns an empty answer if `stdout` is not a JSON object. */
export function parsePluginAnswer(stdout: string): PluginAnswer {
  const { [wireKeys.agentDirectory]: agentDirectory, ...answer } = parseJsonObject(stdout);
  return { ...answer, agentDirectory: asString(agentDirectory) };
}

function isToolCall(call: unknown): boolean {
  const { name, command = '', writes } = asObject(call);
  return Array.isArray(writes) && [name, command, ...writes].every((text) => typeof text === 'string');
}
