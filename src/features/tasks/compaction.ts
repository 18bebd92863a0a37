import type { HookAnswer } from '../../../hooks/index.ts';
import { recordLifecycleEvent } from '../../core/agents/lifecycle-events.ts';
import { getDisplayName } from '../../core/agents/names.ts';
import { shouldInjectInstructions } from '../../core/hook-calls/inject-instructions.ts';
import type { HookCall } from '../../core/hook-calls/step.ts';
import { openTranscript } from '../../core/transcripts/transcript.ts';
import { truncateText } from '../../lib/text/format.ts';
import { findSummary, saveSummary } from '../../store/conversations.ts';
import { formatOpenItems, listOpenItems } from './open-items.ts';

const maxSummaryLength = 200_000;
const maxNotesLength = 2000;
const maxRoleLength = 500;

/** Preserves an agent's role and open items across a compaction, and stores the summary. */
export function handleCompaction(hook: HookCall): HookAnswer | Promise<undefined> | undefined {
  const { event } = hook;
  if (event.subagent) return undefined;
  if (event.kind === 'compact-start')
    return event.contextLimit > 0 ? { context: buildCompactionInstructions(hook) } : undefined;
  if (event.kind === 'compact-end') return recordSummary(hook, event.summary);
  return shouldInjectInstructions(hook) ? { context: buildRestoredContext(hook) } : undefined;
}

function buildCompactionInstructions(hook: HookCall): string {
  const { tag, spawner, launch } = hook.agent;
  const role = [
    tag && `you work in the group @${tag}`,
    spawner && `${spawner} launched you`,
    launch?.systemPrompt && `you were told ${JSON.stringify(truncateText(launch.systemPrompt, maxRoleLength))}`,
  ].filter(Boolean);
  return [
    `Keep this in the summary. You are ${getDisplayName(hook.agent)} on an hcom team of agents.`,
    `Keep your role, and whom you are working for or waiting on${role.length > 0 ? `: ${role.join('; ')}` : ''}.`,
    ...formatOpenItemLines(hook),
    ...formatUserNotes(hook),
  ].join('\n');
}

/** Falls back to the transcript if the CLI passes no `hookSummary`. */
async function recordSummary({ runtime, agent, event }: HookCall, hookSummary: string | undefined): Promise<undefined> {
  const { store } = runtime;
  const { conversationId: id, transcriptPath: path = null } = event;
  recordLifecycleEvent(store, agent, 'compacted', agent.name);
  if (id === undefined) return;
  const transcript = hookSummary ? undefined : await openTranscript(runtime, { id, path, tool: agent.tool });
  const summary = hookSummary || (await transcript?.reader.readSummary?.(transcript.source));
  if (summary) store.write(() => saveSummary(store, id, truncateText(summary, maxSummaryLength)));
}

/** Injected with the instructions, since a summary may omit anything and some CLIs ignore compaction instructions. */
function buildRestoredContext(hook: HookCall): string {
  const { runtime, agent, event } = hook;
  const source = event.kind === 'session-start' ? event.source : undefined;
  const hasSummary = source === 'resume' && findSummary(runtime.store, event.conversationId);
  const summaryHint = `The summary from your latest compaction: ${agent.launch?.command ?? 'hcom'} transcript ${agent.name} --summary`;
  const notes = source === 'compact' ? formatUserNotes(hook) : [];
  return [...formatOpenItemLines(hook), ...notes, ...(hasSummary ? [summaryHint] : [])].join('\n');
}

function formatOpenItemLines({ runtime, agent, event }: HookCall): string[] {
  const items = listOpenItems(runtime.store, {
    ...agent,
    conversationId: event.conversationId ?? agent.conversationId,
  });
  return items.length > 0 ? ['These are still open:', formatOpenItems(items)] : [];
}

function formatUserNotes({ runtime, agent, origin }: HookCall): string[] {
  const notes = runtime.config.getString('compact_notes', { agent, env: origin.env });
  return notes ? [`The user wants this kept: ${truncateText(notes, maxNotesLength)}`] : [];
}
