import type { Paths } from '../../core/runtime/paths.ts';
import { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { stageOutgoingAttachments } from '../../features/relay/outgoing-files.ts';

/** Opens a state directory, with the features connected that take part in a send's transaction. */
export function createRuntimeContext(paths: Paths): RuntimeContext {
  return new RuntimeContext(paths, stageOutgoingAttachments);
}
