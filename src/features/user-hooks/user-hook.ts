/** Each trigger, with the name that webhooks get in `event`. */
export const webhookEventNames = {
  session_start: 'on_session_start',
  system_prompt: 'system_prompt',
  user_prompt_submit: 'user_prompt_submit',
  message: 'on_message_received',
  turn_start: 'on_turn_start',
  pre_tool: 'pre_tool_execution',
  tool_call_start: 'on_tool_call_start',
  post_tool: 'post_tool_execution',
  model_response: 'on_model_response',
  post_turn: 'post_turn',
  turn_complete: 'on_turn_complete',
  error: 'on_error',
  session_end: 'on_session_end',
} as const;

export type Trigger = keyof typeof webhookEventNames;

export const triggers = Object.keys(webhookEventNames) as readonly Trigger[];

/** The triggers at which the agent waits for the hook's result. */
export const blockingTriggers: readonly Trigger[] = ['pre_tool', 'user_prompt_submit', 'system_prompt'];

/** A hook configured by the user, as opposed to a `HookCall` from an agent CLI. */
export type UserHook = ScriptHook | CommandHook | Webhook;

interface UserHookBase {
  readonly name: string;
  readonly description: string;
  readonly source: UserHookFile;
  readonly triggers: readonly Trigger[];
  readonly matchesTool: (name: string) => boolean;
  readonly isEnabled: boolean;
  readonly timeoutMs: number;
  readonly deniesOnError: boolean;
}

export interface ScriptHook extends UserHookBase {
  readonly kind: 'script';
  readonly interpreter: string;
  readonly path: string;
}

/** An entry of a JSON hook file. Its payload differs from a script's. */
export interface CommandHook extends UserHookBase {
  readonly kind: 'command';
  readonly command: string;
}

export interface Webhook extends UserHookBase {
  readonly kind: 'webhook';
  readonly url: string;
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly retries: number;
  /** A file of CA certificates that verify the server instead of the system's. */
  readonly caPath?: string;
  readonly batch?: { readonly size: number; readonly flushMs: number };
}

export type BatchedWebhook = Webhook & Required<Pick<Webhook, 'batch'>>;

export function isBatched(userHook: UserHook): userHook is BatchedWebhook {
  return userHook.kind === 'webhook' && userHook.batch !== undefined;
}

/** Queued jobs store this as JSON, so renaming a property changes the stored format. */
export interface UserHookFile {
  readonly path: string;
  /** The project directory; undefined for a file in the state directory. */
  readonly project?: string;
}

export interface ParsedUserHooks {
  readonly userHooks: readonly UserHook[];
  /** An entry with an error is omitted from `userHooks`; the other entries still load. */
  readonly errors: readonly string[];
}
