// The subset of Pi's extension API that hcom uses.

import type { JsonObject } from '../common/json.ts';
import type { PluginOptions } from '../common/plugin-protocol.ts';

export interface Options extends PluginOptions {
  readonly systemPrompt?: string;
}

export interface Host {
  on(name: string, handler: (event: JsonObject, session: Session) => unknown): void;
  sendMessage(message: JsonObject, options: { deliverAs: unknown }): void;
  sendUserMessage(text: string, options: { deliverAs: 'followUp' }): void;
}

export interface Session {
  readonly cwd: string;
  readonly model?: { readonly id: string; readonly contextWindow: number };
  readonly thinkingLevel?: string;
  readonly sessionManager: { getSessionId(): string; getSessionFile(): string | undefined };
  readonly ui: { notify(text: string, level: 'info'): void };
}
