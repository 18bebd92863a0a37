// The subset of OpenCode's plugin API that hcom uses.

import type { JsonObject } from '../common/json.ts';
import type { PluginOptions } from '../common/plugin-protocol.ts';

export interface Options extends PluginOptions {
  readonly systemPrompt?: string;
  /** The id of the resumed conversation, which OpenCode does not pass to plugins. */
  readonly conversationId?: string;
  /** A file with a prompt to submit once the resumed or forked conversation is open. */
  readonly promptFile?: string;
  /** The value of the `*_CONFIG_CONTENT` variable before hcom added its plugin. */
  readonly usersConfig?: string;
}

export interface Host {
  readonly directory: string;
  readonly client: {
    readonly session: {
      get(request: { path: { id: string } }): Promise<{ data?: Session }>;
      promptAsync(request: { path: { id: string }; body: JsonObject }): Promise<unknown>;
    };
    readonly tui: { showToast(request: { body: JsonObject }): Promise<unknown> };
    postSessionIdPermissionsPermissionId(request: { path: JsonObject; body: JsonObject }): Promise<unknown>;
  };
}

export interface Session {
  readonly parentID?: string;
  readonly agent?: string;
  readonly model?: { readonly id: string; readonly providerID: string; readonly variant?: string };
}

export interface ChatMessage {
  readonly message: {
    readonly id: string;
    readonly sessionID: string;
    readonly agent: string;
    readonly model: { readonly modelID: string; readonly variant?: string };
  };
  readonly parts: JsonObject[];
}

export interface ToolUse {
  readonly tool: string;
  readonly sessionID: string;
  readonly callID: string;
  readonly args?: unknown;
}

/** An MCP tool returns `content`; other tools return `output`. */
export interface ToolOutput {
  output?: string;
  content?: JsonObject[];
  metadata?: JsonObject;
}
