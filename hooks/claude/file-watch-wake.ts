// Claude Code watches one file. A change runs the FileChanged hook, which starts a turn by exiting with code 2.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { WakeRoute } from '../agent-cli.ts';

export const watchedFileName = 'hcom-bell';

/** Without `rewakeSummary` and `rewakeMessage`, the pane and the model see the wake as a hook error. */
export const rewakeOptions = { asyncRewake: true, rewakeSummary: 'hcom: new mail', rewakeMessage: 'hcom:' };

const wrapperStart = /^<task-notification>\s*<summary>hcom: new mail<\/summary>.*?<system-reminder>\s*hcom: /s;
const wrapperEnd = '</system-reminder>';

export function getWatchedFilePath(agentDirectory: string): string {
  return join(agentDirectory, watchedFileName);
}

export function createFileWatchRoute(agentDirectory: string): WakeRoute {
  return {
    name: 'file watch',
    timeoutMs: 4000,
    wake: () => writeFile(getWatchedFilePath(agentDirectory), String(Date.now())),
  };
}

/** Strips the wrapper and the trailing whitespace that wake routes add to `prompt`. */
export function unwrapWakePrompt(prompt: string): string {
  const text = prompt.trimEnd();
  const start = text.endsWith(wrapperEnd) && wrapperStart.exec(text)?.[0];
  return start ? text.slice(start.length, -wrapperEnd.length).trimEnd() : text;
}
