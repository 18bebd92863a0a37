import { expect } from 'vitest';
import type { TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { TestPane } from './pane.ts';

const listPaneIds = async (environment: TestEnvironment) =>
  (await environment.tmux('list-panes', '-aF', '#{pane_id}')).trim().split('\n');
const listAgentRows = async (environment: TestEnvironment) => JSON.parse(await environment.hcom('list', '--json'));

/** An agent that `hcom` launched in the environment's tmux server. */
export class LaunchedAgent extends TestPane {
  name = '';

  send(text: string, ...flags: string[]) {
    return this.environment.hcom('send', `@${this.name}`, ...flags, '--', text);
  }

  /** Its row of `hcom list --json`. */
  async getRow() {
    return (await listAgentRows(this.environment)).find(({ name }) => name === this.name);
  }

  /** Waits until the JSON text of its row matches `pattern`. */
  waitForRow(pattern: RegExp) {
    const getRowJson = async () => JSON.stringify(await this.getRow());
    return waitUntil(async () => pattern.test(await getRowJson()), {
      describe: async () => `${await getRowJson()}\n${await this.captureScreen()}`,
    });
  }

  /** A CLI is still busy while its turn-end hooks run, and Codex then rejects commands such as `/compact`. */
  waitUntilReady() {
    const isReady = async () => JSON.parse(await this.environment.hcom('term', this.name, '--json')).ready;
    return waitUntil(isReady, { describe: () => this.captureScreen() });
  }

  waitUntilIdle() {
    return this.waitForRow(/"status":"listening"/);
  }
}

export function launchRealAgent(environment: TestEnvironment, cli: string, ...args: string[]) {
  return findNewAgent(environment, () => environment.hcom('1', cli, '--terminal', 'tmux', ...args));
}

/** Launches an agent, and asserts that the launch exits with code 2 and output that matches `dialog`. */
export function launchBlockedAgent(environment: TestEnvironment, dialog: RegExp, cli: string, ...args: string[]) {
  return findNewAgent(environment, async () => {
    const { code, stdout, stderr } = await environment.run(['1', cli, '--terminal', 'tmux', ...args]);
    expect({ code, output: stdout + stderr }).toEqual({ code: 2, output: expect.stringMatching(dialog) });
  });
}

async function findNewAgent(environment: TestEnvironment, start: () => Promise<unknown>) {
  const [panes, names] = [await listPaneIds(environment), (await listAgentRows(environment)).map(({ name }) => name)];
  await start();
  const agent = new LaunchedAgent(
    environment,
    (await listPaneIds(environment)).find((id) => !panes.includes(id)),
  );
  agent.name = (await listAgentRows(environment)).find(({ name }) => !names.includes(name)).name;
  return agent;
}
