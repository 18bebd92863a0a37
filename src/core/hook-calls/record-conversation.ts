import { saveConversation } from '../../store/conversations.ts';
import { changeDirectory } from '../agents/transitions.ts';
import type { HookCall } from './step.ts';

/** Records each conversation for search and usage, since the agent record stores only the current one. */
export function recordConversation(hook: HookCall): undefined {
  const { runtime, agent, event } = hook;
  const { store } = runtime;
  const { conversationId: id, transcriptPath } = event;
  if (id === undefined || event.subagent) return;
  const isKnown = id === agent.conversationId && (transcriptPath ?? agent.transcriptPath) === agent.transcriptPath;
  if (event.kind === 'session-start' && event.source === 'startup') syncWorkingDirectory(hook);
  if (isKnown && event.kind !== 'session-start') return;
  store.write(() => saveConversation(store, { id, agent: agent.name, tool: agent.tool, path: transcriptPath ?? null }));
}

/** CLI flags can change the working directory, e.g. to a worktree. A resume drops them, so it needs the result. */
function syncWorkingDirectory({ runtime, agent, event: { directory } }: HookCall): void {
  if (directory && directory !== agent.directory && agent.launch?.args.length && agent.kind !== 'print') {
    changeDirectory(runtime.store, agent, directory);
  }
}
