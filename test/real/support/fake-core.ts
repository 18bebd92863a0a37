import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { join as shellWords } from 'shlex';
import type { AgentCli, HookAnswer, HookEvent, LaunchRequest } from '../../../hooks/index.ts';
import type { TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { TestPane } from './pane.ts';

/** Replaces the core behind the adapter `cli`: records each hook event, and replies with `answerHook(event)`. */
export async function startFakeCore(
  environment: TestEnvironment,
  cli: AgentCli,
  answerHook: (event: HookEvent) => HookAnswer,
) {
  const events: HookEvent[] = [];
  const agentDirectory = environment.createDirectory('agent');
  const socket = join(environment.root, 'shim.sock');
  const server = createServer({ allowHalfOpen: true }, async (connection) => {
    const { payload, env } = JSON.parse(await text(connection.iterator({ destroyOnReturn: false })));
    const event = cli.hooks.parse(JSON.parse(payload), env);
    if (event) events.push(event);
    connection
      .on('error', () => {})
      .end((event && cli.hooks.reply(event, answerHook(event), agentDirectory).stdout) ?? '');
  });
  await once(server.listen(socket), 'listening');
  environment.onClose(() => server.close());

  const shim = join(environment.createDirectory('a directory with spaces'), 'hcom');
  const relay = `net.connect(process.argv[1]).end(JSON.stringify({ payload: fs.readFileSync(0, 'utf8'), env: process.env })).pipe(process.stdout)`;
  const hook = `exec ${shellWords([process.execPath, '-e', relay, socket])}`;
  writeFileSync(shim, `#!/bin/sh\n[ "$1" = hook ] && ${hook}\necho "hcom ran: $*"\n`, { mode: 0o755 });
  environment.env.PATH = `${dirname(shim)}:${environment.env.PATH}`;
  const settings = {
    env: environment.env,
    shimPath: shim,
    cliDirectory: environment.createDirectory('cli'),
    approvedCommands: ['send'],
  };

  async function openWindow(args: readonly string[], env = {}) {
    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const command = ['env', ...variables, cli.executable, ...args];
    return new TestPane(
      environment,
      (await environment.tmux('new-window', '-PF', '#{pane_id}', '-c', environment.project, ...command)).trim(),
    );
  }

  async function launch(request: Partial<LaunchRequest>) {
    const defaults = {
      ...settings,
      executable: cli.executable,
      args: [],
      directory: environment.project,
      agentDirectory,
    };
    const { args, env } = await cli.prepareLaunch({ ...defaults, ...request });
    return openWindow(args, { ...env, HCOM_PROCESS_ID: 'launched' });
  }

  /** Waits for an event that satisfies `predicate`. The timeout restarts with every event. */
  async function waitForEvent(pane: TestPane, predicate: (event: HookEvent) => boolean) {
    const describe = async () => `${events.map((event) => event.nativeName)}\n${await pane.captureScreen()}`;
    while (!events.some(predicate)) {
      const eventCount = events.length;
      await waitUntil(() => events.length > eventCount, { describe, timeout: 60_000 });
    }
    return events.find(predicate);
  }

  return { events, launch, waitForEvent };
}
