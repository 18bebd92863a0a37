// The hcom client of a plugin. It runs inside the agent CLI, on Node or Bun.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { runProcess } from '../../src/lib/process/run-process.ts';
import type { HookEvent } from '../hook-event.ts';
import { hookTimeoutSeconds } from './hook-timeout.ts';
import { asObject } from './json.ts';
import { type PluginAnswer, type PluginOptions, parsePluginAnswer, serializePluginEvent } from './plugin-protocol.ts';
import { watchWakeFile } from './wake-file.ts';

/** The CLIs do not truncate plugin context; this limit keeps a message batch readable. */
export const contextLimit = 10_000;

export class PluginClient {
  readonly #options: PluginOptions;
  readonly #onWake: (text: string) => unknown;
  #queue: Promise<unknown> = Promise.resolve();
  #agentDirectory: string | undefined;
  #watchController = new AbortController();

  constructor(options: PluginOptions, onWake: (text: string) => unknown) {
    this.#options = options;
    this.#onWake = onWake;
  }

  isAgentConversation(conversationId: string | undefined): boolean {
    if (!this.#options.isForJoined) return true;
    return conversationId !== undefined && existsSync(join(homedir(), '.hcom/joined', conversationId));
  }

  /** Sends events one at a time, in order. Resolves to an empty answer if the hook call fails. */
  sendEvent(event: HookEvent): Promise<PluginAnswer> {
    if (!this.isAgentConversation(event.conversationId)) return Promise.resolve({});
    const pendingAnswer = this.#queue.then(() => this.#runHook(event)).catch(() => ({}));
    this.#queue = pendingAnswer;
    return pendingAnswer;
  }

  close(): void {
    this.#watchController.abort();
  }

  async #runHook(event: HookEvent): Promise<PluginAnswer> {
    const { front: shimPath, cliName } = this.#options;
    const options = { input: serializePluginEvent(event), timeoutMs: hookTimeoutSeconds * 1000 };
    const answer = parsePluginAnswer((await runProcess(shimPath, ['hook', cliName], options)).stdout);
    if (answer.agentDirectory && answer.agentDirectory !== this.#agentDirectory)
      this.#watchDirectory(answer.agentDirectory);
    return answer;
  }

  #watchDirectory(directory: string): void {
    this.close();
    this.#agentDirectory = directory;
    this.#watchController = new AbortController();
    watchWakeFile(directory, this.#onWake, this.#watchController.signal);
  }
}

/** Mutates `target` in place, because these CLIs run the tool with the same object that they passed to the plugin. */
export function replaceInput(target: Record<string, unknown>, input: unknown): void {
  if (input === undefined) return;
  for (const key of Object.keys(target)) delete target[key];
  Object.assign(target, asObject(input));
}
