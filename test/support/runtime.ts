import { registerAgent } from '../../src/core/lifecycle/join.ts';
import { preparePaths } from '../../src/core/runtime/paths.ts';
import { RuntimeContext } from '../../src/core/runtime/runtime-context.ts';
import type { AgentChanges } from '../../src/store/agent-record.ts';
import { updateAgent } from '../../src/store/agent-writes.ts';
import { findAgent } from '../../src/store/agents.ts';
import type { Store } from '../../src/store/store.ts';
import { createTestEnvironment, type TestEnvironment } from './test-environment.ts';

/** Opens the state directory of `environment` in this process, until the environment closes. */
export function openRuntime(environment: TestEnvironment) {
  const runtime = new RuntimeContext(preparePaths(environment.env, environment.project));
  environment.onClose(() => runtime.close());
  return runtime;
}

/** Opens a new state directory in this process, with no daemon, and registers an agent for each of `names`. */
export function createTestRuntime(...names: string[]) {
  const environment = createTestEnvironment();
  const runtime = openRuntime(environment);
  const agents = names.map((name) =>
    registerAgent(runtime.store, { kind: 'joined', name, tool: 'adhoc', deliveryMode: 'pull', directory: '/' }),
  );
  return { environment, runtime, store: runtime.store, agents };
}

/** Sets fields of an agent's record directly, for a state that would take a real CLI or a long time to reach. */
export function patchAgent(store: Store, name: string, changes: AgentChanges) {
  return store.write(() => updateAgent(store, findAgent(store, name), changes));
}
