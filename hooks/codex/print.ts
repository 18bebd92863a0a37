import { resolve } from 'node:path';
import { hasFlag } from '../common/arguments.ts';
import { asObject, asObjectArray, asString, type JsonObject, parseJsonObject } from '../common/json.ts';
import { addTokens, emptyUsage } from '../common/usage.ts';
import type { HookEventBody, ToolCall } from '../hook-event.ts';
import type { PrintMode, PrintOutput } from '../print-mode.ts';
import { formatCommandLine, mergeArgs, parseCommandLine } from './grammar.ts';
import { usageLimitPattern } from './screen.ts';
import { parseTokenUsage } from './tokens.ts';

export const print: PrintMode = {
  isRequested: (args) => parseCommandLine(args).isExec,
  buildFirstTurnArgs,
  buildNextTurnArgs: (args) => buildFirstTurnArgs(mergeArgs(args, [])),
  createReader(directory, previousUsage = emptyUsage) {
    let conversationId: string | undefined;
    let reply: string | undefined;
    const startedIds = new Set<unknown>();
    return (line): PrintOutput => {
      const record = parseJsonObject(line);
      const item = asObject(record.item);
      conversationId ??= asString(record.thread_id);
      if (item.type === 'agent_message') reply = asString(item.text);
      const payloadEvents = record.item
        ? parseToolEvents(record.type, item, startedIds, directory)
        : parseTurnEvents(record, reply);
      const metadata = { nativeName: String(record.type), contextLimit: 0, conversationId };
      const events = payloadEvents.map((payloadEvent) => ({ ...metadata, ...payloadEvent }));
      return record.type === 'turn.completed'
        ? { events, usage: addTokens(parseTokenUsage(record.usage), previousUsage, -1) }
        : { events };
    };
  },
};

function buildFirstTurnArgs(args: readonly string[]): string[] {
  const userArguments = parseCommandLine(args);
  const json = hasFlag(userArguments.flags, '--json') ? [] : [{ flag: '--json', values: [], words: ['--json'] }];
  return formatCommandLine({ ...userArguments, flags: [...userArguments.flags, ...json] });
}

/** Ignores `error` records: a retry may follow, and `turn.failed` repeats the error if the turn fails. */
function parseTurnEvents({ type, error }: JsonObject, reply: string | undefined): HookEventBody[] {
  if (type === 'thread.started') return [{ kind: 'session-start', source: 'startup' }];
  if (type === 'turn.completed') return [{ kind: 'turn-end', reply, isContinuation: false }];
  const message = asString(asObject(error).message) ?? 'unknown';
  return type === 'turn.failed'
    ? [{ kind: 'turn-failed', error: message, isUsageLimit: usageLimitPattern.test(message) }]
    : [];
}

/** Some items are reported only on completion, so this emits their `tool-start` too. */
function parseToolEvents(
  type: unknown,
  item: JsonObject,
  startedIds: Set<unknown>,
  directory: string,
): HookEventBody[] {
  const call = parseItemCall(item, directory);
  if (!call) return [];
  const start: HookEventBody[] = startedIds.has(item.id) ? [] : [{ kind: 'tool-start', call }];
  startedIds.add(item.id);
  if (type !== 'item.completed') return start;
  const isError = item.status === 'failed' || item.status === 'declined';
  return [...start, { kind: 'tool-end', results: [{ call, output: item.aggregated_output ?? item.result, isError }] }];
}

function parseItemCall(item: JsonObject, directory: string): ToolCall | undefined {
  const id = asString(item.id);
  const command = asString(item.command);
  if (item.type === 'command_execution') return { id, name: 'Bash', input: { command }, command, writes: [] };
  if (item.type === 'mcp_tool_call')
    return { id, name: `mcp__${item.server}__${item.tool}`, input: item.arguments, writes: [] };
  if (item.type !== 'file_change') return undefined;
  const writes = asObjectArray(item.changes).map((change) => resolve(directory, asString(change.path) ?? ''));
  return { id, name: 'apply_patch', input: item.changes, writes };
}
