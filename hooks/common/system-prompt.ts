// For CLIs that cannot append to their system prompt: injects the text with each conversation's first hook context.
import { join } from 'node:path';
import type { LaunchRequest } from '../agent-cli.ts';
import type { HookAnswer, HookEvent } from '../hook-event.ts';
import { joinTexts } from './arguments.ts';
import { consumeFile, readIfPresent, writeFileIfChanged } from './files.ts';

/** The saved file is permanent. The pending file exists until the current conversation has received the text. */
const [savedFileName, pendingFileName] = ['system-prompt', 'system-prompt.due'];

export function saveSystemPrompt({ agentDirectory, systemPrompt }: LaunchRequest): void {
  if (!systemPrompt) return;
  for (const name of [savedFileName, pendingFileName]) writeFileIfChanged(join(agentDirectory, name), systemPrompt);
}

/** Returns `answer.context`, preceded by the system prompt if that is pending. */
export function prependSystemPrompt(event: HookEvent, answer: HookAnswer, agentDirectory: string): string | undefined {
  const pendingPath = join(agentDirectory, pendingFileName);
  const savedPrompt = event.kind === 'session-start' && readIfPresent(join(agentDirectory, savedFileName));
  if (savedPrompt) writeFileIfChanged(pendingPath, savedPrompt);
  const canInject = event.contextLimit > 0 && (event.kind === 'session-start' || event.kind === 'prompt');
  return joinTexts(canInject ? consumeFile(pendingPath) : undefined, answer.context)[0];
}
