import { basename, join } from 'node:path';
import type { Environment } from '../../src/lib/process/environment.ts';
import { readExchanges } from '../common/exchanges.ts';
import { listPaths, sortNewestFirst } from '../common/files.ts';
import { asNumber, asObject, asString } from '../common/json.ts';
import { isJsonLines, type RecordReducer, reduceFile } from '../common/jsonl.ts';
import { addTokens, emptyUsage, getContextTokens } from '../common/usage.ts';
import type { Conversation, TranscriptFile, TranscriptSource, Transcripts, Usage } from '../transcripts.ts';
import { exchangeFormat } from './exchange-format.ts';
import { parseTokenUsage } from './message.ts';
import { getConfigDirectory } from './names.ts';

export const transcripts: Transcripts = {
  readExchanges: ({ path, indexDirectory }, selection) =>
    readExchanges(exchangeFormat, [{ path, end: Infinity }], selection, indexDirectory),
  readUsage,
  find: findConversation,
  list: listTranscriptFiles,
};

interface UsageTotals {
  earlier: Usage;
  latest: Usage;
  recentIds: unknown[];
  isFork?: boolean;
  costUsd?: number;
}

const usageReducer: RecordReducer<UsageTotals> = {
  name: 'claude-usage',
  prefixPattern: /"role": ?"assistant"|"type": ?"cost-state"/,
  createState: () => ({ earlier: emptyUsage, latest: emptyUsage, recentIds: [] }),
  add(state, record) {
    if (record.type === 'cost-state') state.costUsd = asNumber(record.totalCostUSD);
    if (record.type !== 'assistant' || record.isApiErrorMessage) return;
    // A fork starts with copies of its parent's replies, whose `requestSessionId` is the parent's.
    if ((record.requestSessionId ?? record.sessionId) !== record.sessionId) {
      state.isFork = true;
      return;
    }
    // A reply has one line per block, each with cumulative counts, and compaction rewrites recent replies.
    const { id, usage } = asObject(record.message);
    if (!state.recentIds.includes(id)) {
      state.earlier = addTokens(state.earlier, state.latest);
      state.recentIds = [...state.recentIds.slice(-200), id];
    }
    if (id === state.recentIds.at(-1)) state.latest = parseTokenUsage(asObject(usage));
  },
};

const headerReducer: RecordReducer<{ directory?: string; title?: string; generatedTitle?: string }> = {
  name: 'claude-header',
  prefixPattern: /^\{"parentUuid": ?null|"type": ?"(custom|ai)-title"/,
  createState: () => ({}),
  add(state, record) {
    state.directory ??= asString(record.cwd);
    state.title = asString(record.customTitle) ?? state.title;
    state.generatedTitle = asString(record.aiTitle) ?? state.generatedTitle;
  },
};

/** Includes the tokens of subagents. */
async function readUsage({ path, indexDirectory }: TranscriptSource): Promise<Usage> {
  const mainTotals = await reduceFile(path, usageReducer, indexDirectory);
  let total = addTokens(mainTotals.earlier, mainTotals.latest);
  const subagents = listPaths(join(path.replace(/\.jsonl$/, ''), 'subagents'), { recursive: true });
  for (const file of subagents.filter(isJsonLines)) {
    const { earlier, latest } = await reduceFile(file, usageReducer, indexDirectory);
    total = addTokens(total, addTokens(earlier, latest));
  }
  // The cost that Claude Code reports for a fork includes its parent's.
  return {
    ...total,
    contextTokens: getContextTokens(mainTotals.latest),
    costUsd: mainTotals.isFork ? undefined : mainTotals.costUsd,
  };
}

async function findConversation(idOrTitle: string, env: Environment): Promise<Conversation | undefined> {
  const files = await listTranscriptFiles(env);
  const byId = files.find((file) => file.conversationId === idOrTitle.toLowerCase());
  for (const file of byId ? [byId] : files) {
    const { directory, title, generatedTitle } = await reduceFile(file.path, headerReducer);
    if (byId || (title ?? generatedTitle) === idOrTitle) return { ...file, directory };
  }
  return undefined;
}

async function listTranscriptFiles(env: Environment): Promise<TranscriptFile[]> {
  const paths = listPaths(join(getConfigDirectory(env), 'projects')).flatMap((project) => listPaths(project));
  return sortNewestFirst(paths.filter(isJsonLines)).map((path) => ({ path, conversationId: basename(path, '.jsonl') }));
}
