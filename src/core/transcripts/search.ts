import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { agentClis, type Exchange } from '../../../hooks/index.ts';
import { getErrorCode, getErrorMessage, HcomError } from '../../lib/errors.ts';
import type { Environment } from '../../lib/process/environment.ts';
import { toSingleLine } from '../../lib/text/format.ts';
import { listLiveAgents } from '../../store/agents.ts';
import { type ConversationRecord, findConversation, listConversations } from '../../store/conversations.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { openTranscript } from './transcript.ts';

export interface TranscriptQuery {
  readonly pattern: string;
  /** `live`: conversations of live agents; `hcom`: of any past or live agent; `all`: all that the CLIs have saved. */
  readonly scope: 'live' | 'hcom' | 'all';
  readonly tool?: string;
  readonly excludedAgent?: string;
  readonly limit: number;
}

type SearchableConversation = Omit<ConversationRecord, 'agent'> & { readonly agent?: string };

/** A matching conversation, with its first match. */
export interface TranscriptMatch extends SearchableConversation {
  readonly position: number;
  /** The number of the first line that contains the matched text; 0 if the transcript is not JSONL. */
  readonly line: number;
  readonly text: string;
  readonly matches: number;
}

const contextLength = 80;

/** Searches prompts, replies and tool calls, not CLI metadata. Calls `onSkip` for each unreadable transcript. */
export async function searchTranscripts(
  runtime: RuntimeContext,
  query: TranscriptQuery,
  env: Environment,
  onSkip: (errorMessage: string) => void,
): Promise<TranscriptMatch[]> {
  const expression = compilePattern(query.pattern);
  const results: TranscriptMatch[] = [];
  for (const conversation of await listConversationsInScope(runtime, query, env)) {
    if (results.length >= query.limit) break;
    if (query.excludedAgent !== undefined && conversation.agent === query.excludedAgent) continue;
    try {
      const result = await searchConversation(runtime, conversation, expression);
      if (result) results.push(result);
    } catch (error) {
      if (getErrorCode(error) !== 'ENOENT') onSkip(`${conversation.path}: ${getErrorMessage(error)}`);
    }
  }
  return results;
}

/** Smart case: a pattern with no uppercase letter is case-insensitive. */
function compilePattern(pattern: string): RegExp {
  try {
    return new RegExp(pattern, /\p{Lu}/u.test(pattern.replace(/\\./g, '')) ? 'gm' : 'gmi');
  } catch (cause) {
    throw new HcomError(`${getErrorMessage(cause)}. Escape ( ) [ ] * + ? with \\ to match them literally.`, {
      cause,
    });
  }
}

async function listConversationsInScope(
  { store }: RuntimeContext,
  { scope, tool }: TranscriptQuery,
  env: Environment,
): Promise<SearchableConversation[]> {
  const liveIds = new Set(listLiveAgents(store).map(({ conversationId }) => conversationId));
  const recorded = listConversations(store).filter(({ id }) => scope !== 'live' || liveIds.has(id));
  const conversations: SearchableConversation[] = recorded.filter(
    (conversation) => conversation.tool === (tool ?? conversation.tool),
  );
  if (scope !== 'all') return conversations;
  for (const cli of agentClis.filter(({ name }) => name === (tool ?? name))) {
    for (const { conversationId: id, path } of (await (await cli.loadTranscripts?.())?.list(env)) ?? []) {
      if (!findConversation(store, id)) conversations.push({ id, path, tool: cli.name });
    }
  }
  return conversations;
}

async function searchConversation(
  runtime: RuntimeContext,
  conversation: SearchableConversation,
  expression: RegExp,
): Promise<TranscriptMatch | undefined> {
  const transcript = await openTranscript(runtime, conversation);
  if (!transcript) return undefined;
  let firstMatch: { position: number; text: string; matched: string } | undefined;
  let matches = 0;
  for await (const exchange of transcript.reader.readExchanges(transcript.source, { from: 1, to: Infinity })) {
    const text = getSearchableText(exchange);
    for (const { 0: matched, index } of text.matchAll(expression)) {
      if (matched === '') continue;
      firstMatch ??= { position: exchange.position, text: extractExcerpt(text, index), matched };
      matches++;
    }
  }
  if (!firstMatch) return undefined;
  const line = await findLineNumber(transcript.source.path, firstMatch.matched);
  return { ...conversation, position: firstMatch.position, text: firstMatch.text, line, matches };
}

function getSearchableText({ user, action, tools, edits, errors }: Exchange): string {
  const subjects = tools.map(({ command, file }) => command ?? file ?? '');
  const results = [...edits.map(({ diff }) => diff), ...errors.map(({ content }) => content)];
  return [user, action, ...subjects, ...results].join('\n');
}

function extractExcerpt(text: string, index: number): string {
  const start = Math.max(index - contextLength, text.lastIndexOf('\n', index) + 1);
  return toSingleLine(text.slice(start, start + 4 * contextLength).split('\n', 1)[0] ?? '', 3 * contextLength);
}

async function findLineNumber(path: string, text: string): Promise<number> {
  if (!path.endsWith('.jsonl')) return 0;
  const escapedText = JSON.stringify(text).slice(1, -1);
  const input = createReadStream(path);
  let lineNumber = 0;
  try {
    for await (const line of createInterface({ input })) {
      lineNumber++;
      if (line.includes(escapedText)) return lineNumber;
    }
    return 0;
  } finally {
    input.destroy();
  }
}
