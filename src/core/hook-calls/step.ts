import type { AgentCli, HookAnswer, HookEvent } from '../../../hooks/index.ts';
import type { Agent } from '../../store/agent-record.ts';
import type { CallerProcess } from '../agents/caller.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';

/**
 * One hook call from a live agent. For a built-in subagent's call, `event.subagent` is set and `agent` is its parent.
 */
export interface HookCall {
  readonly runtime: RuntimeContext;
  readonly cli: AgentCli;
  readonly agent: Agent;
  readonly event: HookEvent;
  readonly origin: CallerProcess;
  /** The event was read from print mode's output stream, and no hook has fired for it. */
  readonly isFromStream?: boolean;
}

/** One feature's handler for hook calls. It runs on every call, so it must return quickly when it has no answer. */
export type HookStep = (hook: HookCall) => HookAnswer | undefined | Promise<HookAnswer | undefined>;

/** Concatenates `context` and `notice`. For every other field, `first` takes precedence. */
export function mergeAnswers(first: HookAnswer, second: HookAnswer): HookAnswer {
  const joinTexts = (a?: string, b?: string): string | undefined => (a && b ? `${a}\n\n${b}` : a || b);
  return {
    ...second,
    ...first,
    context: joinTexts(first.context, second.context),
    notice: joinTexts(first.notice, second.notice),
  };
}
