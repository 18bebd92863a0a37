import type { Environment } from '../../src/lib/process/environment.ts';
import type { Conversation, TranscriptFile, TranscriptSource, Transcripts, Usage } from '../transcripts.ts';
import { type ExchangeFormat, readExchanges } from './exchanges.ts';
import { sortNewestFirst } from './files.ts';
import type { JsonObject } from './json.ts';
import { isJsonLines, type RecordReducer, reduceFile, visitRecords } from './jsonl.ts';
import { addTokens, emptyUsage, getContextTokens } from './usage.ts';

/** Describes a CLI that stores each conversation in one JSONL file. */
interface TranscriptLayout {
  readonly format: ExchangeFormat;
  listPaths(env: Environment): string[];
  /** Identifies the conversation from the first records of the file. */
  identify(path: string, firstRecords: readonly JsonObject[]): Omit<Conversation, 'path'> | undefined;
  /** Lists the transcripts of the conversation's subagents, whose tokens are added to its usage. */
  listSubagentPaths?(source: TranscriptSource): string[];
  /** A prefilter: must match the start of every line that `parseUsageRecord` needs. */
  readonly usagePrefixPattern: RegExp;
  parseUsageRecord(record: JsonObject): UsageRecord | undefined;
}

/** The conversation's start time, or one request's usage. A fork copies its parent's requests with their timestamps. */
export type UsageRecord =
  | { readonly beganAt: number }
  | { readonly id: unknown; readonly at: number; readonly usage: Usage; readonly isSubagent?: boolean };

interface UsageTotals {
  total: Usage;
  costUsd: number;
  beganAt?: number;
  latestId?: unknown;
  contextTokens?: number;
}

const headerBytes = 1 << 16;

export function createFileTranscripts(layout: TranscriptLayout): Transcripts {
  return {
    readExchanges: ({ path, indexDirectory }, selection) =>
      readExchanges(layout.format, [{ path, end: Infinity }], selection, indexDirectory),
    readUsage: (source) => readUsage(layout, source),
    async find(id, env) {
      for await (const found of iterateConversations(layout, env)) if (found.conversationId === id) return found;
      return undefined;
    },
    async list(env) {
      const files: TranscriptFile[] = [];
      for await (const { path, conversationId } of iterateConversations(layout, env))
        files.push({ path, conversationId });
      return files;
    },
  };
}

async function* iterateConversations(layout: TranscriptLayout, env: Environment): AsyncGenerator<Conversation> {
  for (const path of sortNewestFirst(layout.listPaths(env).filter(isJsonLines))) {
    const firstRecords: JsonObject[] = [];
    // Skip a deleted or unreadable file, and continue with the others.
    await visitRecords({ path, start: 0, end: headerBytes }, (record) => firstRecords.push(record)).catch(() => {});
    const identity = firstRecords.length > 0 && layout.identify(path, firstRecords);
    if (identity) yield { ...identity, path };
  }
}

async function readUsage(layout: TranscriptLayout, source: TranscriptSource): Promise<Usage> {
  const readTotals = (path: string): Promise<UsageTotals> =>
    reduceFile(path, createUsageReducer(layout), source.indexDirectory);
  const mainTotals = await readTotals(source.path);
  let { total } = mainTotals;
  for (const path of layout.listSubagentPaths?.(source).filter(isJsonLines) ?? []) {
    total = addTokens(total, (await readTotals(path)).total);
  }
  return { ...total, contextTokens: mainTotals.contextTokens, costUsd: mainTotals.costUsd || undefined };
}

function createUsageReducer({
  format,
  usagePrefixPattern,
  parseUsageRecord,
}: TranscriptLayout): RecordReducer<UsageTotals> {
  return {
    name: `${format.name}-usage`,
    prefixPattern: usagePrefixPattern,
    createState: () => ({ total: emptyUsage, costUsd: 0 }),
    add(state, record) {
      const usageRecord = parseUsageRecord(record);
      if (!usageRecord) return;
      if ('beganAt' in usageRecord) state.beganAt ??= usageRecord.beganAt;
      // A request's record may be written repeatedly while its tools run.
      else if (usageRecord.id !== state.latestId) {
        state.latestId = usageRecord.id;
        if (!usageRecord.isSubagent) state.contextTokens = getContextTokens(usageRecord.usage) ?? state.contextTokens;
        if (usageRecord.at < (state.beganAt ?? 0)) return;
        state.total = addTokens(state.total, usageRecord.usage);
        state.costUsd += usageRecord.usage.costUsd ?? 0;
      }
    },
  };
}
