import { join } from 'node:path';
import type { Environment } from '../../src/lib/process/environment.ts';
import { readExchanges } from '../common/exchanges.ts';
import { listPaths, readIfPresent, sortNewestFirst } from '../common/files.ts';
import { asNumber, asObject, asString, type JsonObject, parseJsonObject } from '../common/json.ts';
import { type RecordReducer, reduceFile, visitRecords } from '../common/jsonl.ts';
import { addTokens, emptyUsage, getContextTokens } from '../common/usage.ts';
import type { Conversation, TranscriptFile, TranscriptSource, Transcripts, Usage } from '../transcripts.ts';
import { exchangeFormat } from './exchange-format.ts';
import { getCodexHome, getTranscriptHome } from './names.ts';
import { parseTokenUsage } from './tokens.ts';

export const transcripts: Transcripts = {
  async *readExchanges({ path, indexDirectory }, selection) {
    yield* readExchanges(exchangeFormat, await listForkSegments(path), selection, indexDirectory);
  },
  readUsage,
  readSummary: async ({ path, indexDirectory }) => (await reduceFile(path, summaryReducer, indexDirectory)).summary,
  find: findConversation,
  list: async (env) => listTranscriptFiles(getCodexHome(env)),
};

/** The first record contains the system prompt, and is about a tenth of this size. */
const headerLength = 256 * 1024;

/** Sums the per-response records, because Codex's running totals include a fork's parent. */
const usageReducer: RecordReducer<{ total: Usage; latest: Usage; contextWindow?: number }> = {
  name: 'codex-usage',
  prefixPattern: /"type": ?"(token_usage_record|token_count)"/,
  createState: () => ({ total: emptyUsage, latest: emptyUsage }),
  add(state, record) {
    const payload = asObject(record.payload);
    state.contextWindow = asNumber(asObject(payload.info).model_context_window) || state.contextWindow;
    if (record.type !== 'token_usage_record') return;
    state.latest = parseTokenUsage(payload.usage);
    state.total = addTokens(state.total, state.latest);
  },
};

/** The first line of `payload.message` is a preamble for the model, and is stripped. */
const summaryReducer: RecordReducer<{ summary?: string }> = {
  name: 'codex-summary',
  prefixPattern: /"type": ?"compacted"/,
  createState: () => ({}),
  add(state, { type, payload }) {
    if (type === 'compacted')
      state.summary = asString(asObject(payload).message)?.replace(/^Another language model.*\n/, '');
  },
};

async function readUsage({ path, indexDirectory }: TranscriptSource): Promise<Usage> {
  const { total, latest, contextWindow } = await reduceFile(path, usageReducer, indexDirectory);
  return { ...total, contextTokens: getContextTokens(latest), contextWindow };
}

async function findConversation(idOrTitle: string, env: Environment): Promise<Conversation | undefined> {
  const titleRecords = (readIfPresent(join(getCodexHome(env), 'session_index.jsonl')) ?? '')
    .split('\n')
    .map(parseJsonObject);
  const titles = new Map(titleRecords.map(({ id, thread_name }) => [id, thread_name]));
  const file = listTranscriptFiles(getCodexHome(env)).find(
    ({ conversationId }) => conversationId === idOrTitle.toLowerCase() || titles.get(conversationId) === idOrTitle,
  );
  return file && { ...file, directory: asString((await readHeader(file.path)).cwd) };
}

/** A fork's file continues its parent's from `end_byte_offset`. A deleted parent is skipped. */
async function listForkSegments(path: string): Promise<{ path: string; end: number }[]> {
  const segments = [{ path, end: Infinity }];
  let allFiles: TranscriptFile[] | undefined;
  for (const segment of segments) {
    const { thread_id, end_byte_offset } = asObject((await readHeader(segment.path)).history_base);
    if (!thread_id) break;
    allFiles ??= listTranscriptFiles(getTranscriptHome(path));
    const parent = allFiles.find(
      (file) => file.conversationId === thread_id && !segments.some((seen) => seen.path === file.path),
    );
    if (parent) segments.push({ path: parent.path, end: asNumber(end_byte_offset) });
  }
  return segments.reverse();
}

async function readHeader(path: string): Promise<JsonObject> {
  let header: JsonObject | undefined;
  await visitRecords({ path, start: 0, end: headerLength }, (record) => {
    if (record.type === 'session_meta') header ??= asObject(record.payload);
  });
  return header ?? {};
}

function listTranscriptFiles(home: string): TranscriptFile[] {
  const paths = ['sessions', 'archived_sessions'].flatMap((directory) =>
    listPaths(join(home, directory), { recursive: true }),
  );
  return sortNewestFirst(paths).flatMap((path) => {
    const conversationId = /rollout-[^/]*([\da-f-]{36})\.jsonl$/.exec(path)?.[1];
    return conversationId ? [{ conversationId, path }] : [];
  });
}
