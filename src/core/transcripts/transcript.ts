import { join } from 'node:path';
import {
  type Exchange,
  findCli,
  type Selection,
  type TranscriptSource,
  type Transcripts,
} from '../../../hooks/index.ts';
import { getErrorCode, getErrorMessage, HcomError } from '../../lib/errors.ts';
import type { Agent } from '../../store/agent-record.ts';
import type { ConversationRecord } from '../../store/conversations.ts';
import { getDisplayName } from '../agents/names.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';

/** A transcript and the CLI-specific reader for it. */
export interface OpenTranscript {
  readonly reader: Transcripts;
  readonly source: TranscriptSource;
}

/** Yields the selected exchanges of the current conversation, oldest first; none before the agent's first prompt. */
export async function* readAgentExchanges(
  runtime: RuntimeContext,
  agent: Agent,
  selection: Selection,
): AsyncGenerator<Exchange> {
  assertHasTranscript(agent);
  const { conversationId: id, transcriptPath: path = null, tool } = agent;
  const transcript = id === undefined ? undefined : await openTranscript(runtime, { id, path, tool });
  try {
    if (transcript) yield* transcript.reader.readExchanges(transcript.source, selection);
  } catch (cause) {
    // CLIs report the path at launch, but create the file during the first turn.
    if (getErrorCode(cause) === 'ENOENT' && !agent.lastStopReason) return;
    const reason = getErrorCode(cause) === 'ENOENT' ? `${path} has been deleted or moved` : getErrorMessage(cause);
    throw new HcomError(`cannot read the transcript of ${getDisplayName(agent)}: ${reason}.`, { cause });
  }
}

/** Returns undefined if the CLI has no transcript reader or has not reported the transcript's path. */
export async function openTranscript(
  { paths }: RuntimeContext,
  { id, path, tool }: Omit<ConversationRecord, 'agent'>,
): Promise<OpenTranscript | undefined> {
  const reader = path === null ? undefined : await findCli(tool)?.loadTranscripts?.();
  if (!reader || path === null) return undefined;
  return { reader, source: { conversationId: id, path, indexDirectory: join(paths.run, 'transcripts') } };
}

function assertHasTranscript(agent: Agent): void {
  const name = getDisplayName(agent);
  if (agent.kind === 'remote')
    throw new HcomError(`the transcript of ${name} is on its own machine. Run this command there.`);
  if (agent.kind === 'subagent') {
    throw new HcomError(`${name} is a subagent, with no transcript of its own. See: hcom events --agent ${agent.name}`);
  }
  if (findCli(agent.tool)?.loadTranscripts && (agent.deliveryMode === 'hooks' || agent.transcriptPath)) return;
  const alternativeCommand =
    agent.pane && !agent.stoppedAt ? `hcom term ${agent.name}` : `hcom events --agent ${agent.name}`;
  throw new HcomError(`no transcript is recorded for ${name} (${agent.tool}). See: ${alternativeCommand}`);
}
