import type { HookAnswer } from '../../../hooks/index.ts';
import { buildInstructions } from '../agents/instructions.ts';
import type { HookCall } from './step.ts';

export function injectInstructions(hook: HookCall): HookAnswer | undefined {
  return shouldInjectInstructions(hook) ? { context: buildInstructions(hook.runtime, hook.agent) } : undefined;
}

/** True for the first call that can carry context, in each conversation and after each compaction. */
export function shouldInjectInstructions({ agent, event }: HookCall): boolean {
  if (event.subagent || event.contextLimit === 0) return false;
  return (
    event.kind === 'session-start' || (!agent.hasInstructions && (event.kind === 'prompt' || event.kind === 'tool-end'))
  );
}
