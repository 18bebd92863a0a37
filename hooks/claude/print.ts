import {
  formatPositionals,
  getFlagValues,
  hasFlag,
  mergeArguments,
  omitFlags,
  splitArguments,
} from '../common/arguments.ts';
import { asNumber, asObject, asString, type JsonObject, parseJsonObject } from '../common/json.ts';
import { createToolCall } from '../common/tool-calls.ts';
import type { HookEventBody, ToolCall } from '../hook-event.ts';
import type { PrintMode, PrintOutput } from '../print-mode.ts';
import { grammar } from './grammar.ts';
import { getContentBlocks, parseTokenUsage } from './message.ts';
import { toolNames } from './names.ts';

export const print: PrintMode = {
  isRequested: (args) => hasFlag(splitArguments(args, grammar), '--print'),
  buildFirstTurnArgs,
  buildNextTurnArgs: (args) => buildFirstTurnArgs(mergeArguments(args, [], grammar)),
  createReader(directory, previousUsage) {
    const calls = new Map<unknown, ToolCall>();
    return (line): PrintOutput => {
      const record = parseJsonObject(line);
      const parentCallId = asString(record.parent_tool_use_id);
      const metadata = {
        nativeName: String(record.type),
        contextLimit: 0,
        conversationId: asString(record.session_id),
        model: asString(record.model),
        permissionMode: asString(record.permissionMode),
        subagent: parentCallId ? { id: parentCallId, type: asString(record.subagent_type) ?? '' } : undefined,
      };
      const events = parseStreamRecord(record, calls, directory).map((payloadEvent) => ({
        ...metadata,
        ...payloadEvent,
      }));
      if (record.type !== 'result') return { events };
      const costUsd = asNumber(record.total_cost_usd) - (previousUsage?.costUsd ?? 0);
      return { events, usage: { ...parseTokenUsage(asObject(record.usage)), costUsd } };
    };
  },
};

function buildFirstTurnArgs(args: readonly string[]): string[] {
  const userArguments = splitArguments(args, grammar);
  const flags = omitFlags(userArguments, '--output-format', '--verbose');
  return [
    ...flags,
    '--output-format',
    'stream-json',
    '--verbose',
    ...formatPositionals(getFlagValues(userArguments, undefined)),
  ];
}

function parseStreamRecord(record: JsonObject, calls: Map<unknown, ToolCall>, directory: string): HookEventBody[] {
  if (record.type === 'system' && record.subtype === 'init') return [{ kind: 'session-start', source: 'startup' }];
  if (record.type === 'result') return [parseResultRecord(record)];
  return getContentBlocks(record).flatMap((block): HookEventBody[] => {
    if (block.type === 'tool_use') {
      const call = createToolCall(toolNames, block.id, asString(block.name) ?? '', block.input, directory);
      calls.set(block.id, call);
      return [{ kind: 'tool-start', call }];
    }
    const call = calls.get(block.tool_use_id);
    calls.delete(block.tool_use_id);
    return call
      ? [{ kind: 'tool-end', results: [{ call, output: block.content, isError: block.is_error === true }] }]
      : [];
  });
}

function parseResultRecord({ is_error, result, subtype, api_error_status }: JsonObject): HookEventBody {
  if (!is_error) return { kind: 'turn-end', reply: asString(result), isContinuation: false };
  return { kind: 'turn-failed', error: asString(result) ?? String(subtype), isUsageLimit: api_error_status === 429 };
}
