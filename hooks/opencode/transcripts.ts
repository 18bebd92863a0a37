import { existsSync } from 'node:fs';
import Database from 'better-sqlite3';
import type { Environment } from '../../src/lib/process/environment.ts';
import { ExchangeBuilder, getSelectionBounds } from '../common/exchanges.ts';
import { asNumber, asObject, asString, type JsonObject, parseJsonObject } from '../common/json.ts';
import { ToolCallRecorder } from '../common/tool-call-recorder.ts';
import { addTokens, emptyUsage, getContextTokens } from '../common/usage.ts';
import type { Conversation, Exchange, Selection, TranscriptSource, Transcripts, Usage } from '../transcripts.ts';
import { getDatabasePath, toolNames } from './names.ts';

interface Prompt {
  readonly id: string;
  readonly at: number;
}

interface PartRow {
  readonly message: string;
  readonly part: string | null;
  readonly isLast: number;
}

/** A message without a text part, such as a compaction request, does not start an exchange. */
const promptsSql = `
  SELECT id, time_created AS at FROM message WHERE session_id = ? AND iif(json_valid(data), data ->> 'role', '') = 'user'
  AND EXISTS (SELECT 1 FROM part WHERE message_id = message.id AND iif(json_valid(part.data), part.data ->> 'type', '') = 'text')
  ORDER BY time_created, id`;

const partsSql = `
  SELECT message.data AS message, part.data AS part, part.id IS max(part.id) OVER (PARTITION BY message.id) AS isLast
  FROM message LEFT JOIN part ON part.message_id = message.id
  WHERE message.session_id = ? AND (message.time_created, message.id) >= (?, ?)
  AND (message.time_created, message.id) < (?, ?) ORDER BY message.time_created, message.id, part.id`;

/** Replies that a fork copied from its parent predate the fork's `time_created`. */
const repliesSql = `
  SELECT data, session.id = @id AS isOwn, data ->> '$.time.created' < session.time_created AS isInherited
  FROM session JOIN message ON message.session_id = session.id
  WHERE @id IN (session.id, session.parent_id) AND iif(json_valid(data), data ->> 'role', '') = 'assistant'
  ORDER BY message.time_created`;

export function createTranscripts(cliName: string): Transcripts {
  return {
    readExchanges,
    readUsage: async (source) => readUsage(source),
    async find(idOrTitle, env) {
      const found = listConversations(cliName, env).find((conversation) =>
        [conversation.conversationId, conversation.title].includes(idOrTitle),
      );
      return found && { conversationId: found.conversationId, path: found.path, directory: found.directory };
    },
    list: async (env) => listConversations(cliName, env).map(({ conversationId, path }) => ({ conversationId, path })),
  };
}

async function* readExchanges(
  { path, conversationId }: TranscriptSource,
  selection: Selection,
): AsyncGenerator<Exchange> {
  const database = openDatabase(path);
  try {
    const prompts = database.prepare<[string], Prompt>(promptsSql).all(conversationId);
    const parts = database.prepare<unknown[], PartRow>(partsSql);
    const { start, end } = getSelectionBounds(selection, prompts.length);
    for (const [index, { id, at: createdAt }] of prompts.slice(start, end).entries()) {
      const next = prompts[start + index + 1] ?? { at: Number.MAX_SAFE_INTEGER, id: '' };
      const builder = readExchange(parts.iterate(conversationId, createdAt, id, next.at, next.id));
      builder.timestamp = new Date(createdAt).toJSON() ?? '';
      yield builder.build(start + index + 1);
    }
  } finally {
    database.close();
  }
}

function readExchange(rows: Iterable<PartRow>): ExchangeBuilder {
  const builder = new ExchangeBuilder();
  const tools = new ToolCallRecorder(builder, toolNames);
  for (const row of rows) {
    const { role, error, summary } = parseJsonObject(row.message);
    if (summary !== true) readPart(role, parseJsonObject(row.part ?? ''), builder, tools);
    const { name, data } = asObject(error);
    if (row.isLast && name && name !== 'MessageAbortedError') {
      builder.addError('API', asString(asObject(data).message) ?? asString(name) ?? '');
    }
  }
  return builder;
}

function readPart(role: unknown, part: JsonObject, builder: ExchangeBuilder, tools: ToolCallRecorder): void {
  const text = part.type === 'text' && !part.ignored && asString(part.text);
  if (text && role === 'assistant') builder.addReply(text);
  else if (text && part.synthetic) builder.addHookContext(text);
  else if (text) builder.inputs.push(text);
  if (part.type !== 'tool') return;
  const { status, input, output, error, metadata } = asObject(part.state);
  const { exit, hcom } = asObject(metadata);
  tools.start(part.callID, part.tool, input);
  if (status === 'completed' || status === 'error') {
    tools.end(part.callID, { error: asString(exit ? output : error), hookContext: asString(hcom) });
  }
}

function readUsage({ path, conversationId: id }: TranscriptSource): Usage {
  let [total, costUsd] = [emptyUsage, 0];
  let contextTokens: number | undefined;
  for (const row of selectRows<{ data: string; isOwn: number; isInherited: number }>(path, repliesSql, { id })) {
    const { tokens, cost } = parseJsonObject(row.data);
    const rawUsage = parseTokenUsage(asObject(tokens));
    if (row.isOwn) contextTokens = getContextTokens(rawUsage) ?? contextTokens;
    if (!row.isInherited) [total, costUsd] = [addTokens(total, rawUsage), costUsd + asNumber(cost)];
  }
  return { ...total, contextTokens, costUsd: costUsd || undefined };
}

function parseTokenUsage({ input, output, reasoning, cache }: JsonObject): Usage {
  const { read, write } = asObject(cache);
  return {
    inputTokens: asNumber(input) + asNumber(read) + asNumber(write),
    cachedTokens: asNumber(read),
    outputTokens: asNumber(output) + asNumber(reasoning),
    reasoningTokens: asNumber(reasoning),
  };
}

function listConversations(cliName: string, env: Environment): (Conversation & { title: string })[] {
  const path = getDatabasePath(cliName, env);
  const sql = `SELECT id AS conversationId, ? AS path, directory, title FROM session
    WHERE parent_id IS NULL ORDER BY time_updated DESC`;
  return existsSync(path) ? [...selectRows<Conversation & { title: string }>(path, sql, path)] : [];
}

function* selectRows<Row>(path: string, sql: string, ...values: unknown[]): Generator<Row> {
  const database = openDatabase(path);
  try {
    yield* database.prepare<unknown[], Row>(sql).iterate(...values);
  } finally {
    database.close();
  }
}

function openDatabase(path: string): Database.Database {
  return new Database(path, { readonly: true });
}
