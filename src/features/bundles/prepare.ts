import { existsSync } from 'node:fs';
import { join as joinWords } from 'shlex';
import type { Exchange } from '../../../hooks/index.ts';
import { findEvents } from '../../core/events/search.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { readAgentExchanges } from '../../core/transcripts/transcript.ts';
import { HcomError } from '../../lib/errors.ts';
import type { Agent } from '../../store/agent-record.ts';
import type { EventQuery } from '../../store/event-filter.ts';
import { fullIdRange } from '../../store/event-search.ts';
import type { LogEvent } from '../../store/events.ts';

/** An agent's recent activity, from which a bundle's references are selected. */
export interface BundleCandidates {
  readonly exchanges: readonly Exchange[];
  /** The error message, if the transcript could not be read. */
  readonly note?: string;
  readonly events: Readonly<Record<string, readonly LogEvent[]>>;
  readonly files: readonly string[];
}

export async function collectBundleCandidates(
  runtime: RuntimeContext,
  agent: Agent,
  counts: { readonly exchanges: number; readonly events: number },
): Promise<BundleCandidates> {
  const names = [agent.name];
  const findLatestEvents = async (query: EventQuery): Promise<LogEvent[]> =>
    (await findEvents(runtime, query, { ...fullIdRange, limit: counts.events, from: 'newest' })).reverse();
  const events = {
    messages_to: await findLatestEvents({ mention: names }),
    messages_from: await findLatestEvents({ from: names }),
    file_operations: await findLatestEvents({ agent: names, file: ['*'] }),
    lifecycle: await findLatestEvents({ agent: names, type: ['life'] }),
  };
  const editedFiles = new Set(events.file_operations.flatMap(({ data }) => data.files as string[]));
  return {
    ...(await readRecentExchanges(runtime, agent, counts.exchanges)),
    events,
    files: [...editedFiles].filter(existsSync),
  };
}

export function formatTranscriptRange({ exchanges }: BundleCandidates): string | undefined {
  return exchanges[0] && `${exchanges[0].position}-${exchanges.at(-1)?.position}`;
}

/** Builds a `bundle create` command that references all `candidates`, for the agent to edit. */
export function buildTemplateCommand(agent: Agent, candidates: BundleCandidates): string {
  const transcriptRange = formatTranscriptRange(candidates);
  const ids = Object.values(candidates.events).flatMap((events) => events.map(({ id }) => id));
  const refs = {
    '--transcript': transcriptRange && `${transcriptRange}:normal`,
    '--events': [...new Set(ids)].sort((a, b) => a - b).join(','),
    '--files': candidates.files.filter((file) => !file.includes(',')).join(','),
  };
  const options = Object.entries(refs).flatMap(([flag, value]) => (value ? [flag, value] : []));
  const description = 'what is done, what is left, and why';
  const createArgs = ['TITLE', '--description', description, ...options];
  return joinWords(['hcom', 'bundle', 'create', ...createArgs, '--name', agent.name]);
}

async function readRecentExchanges(
  runtime: RuntimeContext,
  agent: Agent,
  last: number,
): Promise<Pick<BundleCandidates, 'exchanges' | 'note'>> {
  const exchanges: Exchange[] = [];
  try {
    for await (const exchange of readAgentExchanges(runtime, agent, { last })) exchanges.push(exchange);
    return { exchanges };
  } catch (error) {
    if (!(error instanceof HcomError)) throw error;
    return { exchanges, note: error.message };
  }
}
