import { readHeadOrTail } from '../common/files.ts';

const sideChatCache = new Map<string, boolean>();
const maxCacheSize = 1000;

/**
 * A chat opened with /side fires every hook with its own session id, and must not receive the agent's messages. Only
 * the transcript header distinguishes it from a fork, so that is read once and the result cached.
 */
export function isSideChat(transcriptPath: string): boolean {
  // Cache nothing while the file is still empty.
  const head = !sideChatCache.has(transcriptPath) && readHeadOrTail(transcriptPath, 'start', 8192);
  if (head) {
    if (sideChatCache.size >= maxCacheSize) sideChatCache.clear();
    sideChatCache.set(transcriptPath, head.includes('"thread_source":"tui_side_chat"'));
  }
  return sideChatCache.get(transcriptPath) ?? false;
}
