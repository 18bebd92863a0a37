// The cost of user hooks, HTTP and MCP, with 10 and with 100 agents.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { registerAgent } from '../src/core/lifecycle/join.ts';
import { preparePaths } from '../src/core/runtime/paths.ts';
import { RuntimeContext } from '../src/core/runtime/runtime-context.ts';
import { loadUserHooks } from '../src/features/user-hooks/load-hooks.ts';
import { enqueueHookJobs } from '../src/features/user-hooks/queue.ts';
import { buildAgentFields, buildToolFields } from '../src/features/user-hooks/trigger-event.ts';
import { listHookJobQueues } from '../src/store/hook-jobs.ts';
import { createHttpClient } from '../test/app/api/http/support.ts';
import { connectMcpClient } from '../test/app/api/mcp/support.ts';
import { startWebhookServer, writeHooks, writeTextFile } from '../test/features/user-hooks/support.ts';
import { type FakeAgentCli, launchFakeAgent } from '../test/support/fake-agent-cli.ts';
import type { TestEnvironment } from '../test/support/test-environment.ts';
import { waitUntil } from '../test/support/wait-until.ts';
import { fillLog } from './support/fill-log.ts';
import {
  getMedian,
  getResidentMegabytes,
  getShimPath,
  printReport,
  timeProcess,
  waitForIdleDaemon,
  withTestEnvironment,
} from './support/measure.ts';

interface Scenario {
  environment: TestEnvironment;
  runtime: RuntimeContext;
  /** A launched agent, with a screen and a transcript. */
  agent: FakeAgentCli;
  otherNames: string[];
  events: number;
  record(label: string, value: number, unit?: string): void;
}

const limits = {
  'POST /hooks/claude, SessionEnd': 1500,
  "the hub's memory after HTTP": 80,
  "the hub's memory after MCP": 80,
};

async function timeCalls(call: (run: number) => unknown, runs = 100) {
  const times: number[] = [];
  while (times.length < runs) {
    const startedAt = performance.now();
    await call(times.length);
    times.push(performance.now() - startedAt);
  }
  return getMedian(times);
}

function buildSendRequest({ otherNames }: Scenario, run: number) {
  return {
    to: otherNames[run % otherNames.length],
    text: `note ${run}: ${'the parser is done. '.repeat(1 + (run % 40))}`,
  };
}

async function measureHttp(scenario: Scenario) {
  const { environment, record } = scenario;
  await environment.runChecked(['start', '--as', 'web'], { env: { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 'c1' } });
  const { url, authorization, open } = await createHttpClient(environment);
  const call = async (path: string, body?: object) => {
    const outgoing = request(url + path, { method: body ? 'POST' : 'GET', headers: { authorization } });
    const [response] = await once(outgoing.end(JSON.stringify(body)), 'response');
    const reply = await text(response);
    if (response.statusCode !== 200) throw new Error(reply);
  };
  const postHook = (hook_event_name: string, fields: object) =>
    call('/hooks/claude', { session_id: 'c1', hook_event_name, ...fields });
  const postToolHook = (run: number) =>
    postHook('PreToolUse', { tool_name: 'Bash', tool_input: { command: `make part${run}` } });
  record('POST /hooks/claude, PreToolUse', await timeCalls(postToolHook));
  record('POST /hooks/claude, SessionEnd', await timeCalls(() => postHook('SessionEnd', { reason: 'other' }), 1));
  record('GET /list', await timeCalls(() => call('/list')));
  record('POST /send', await timeCalls((run) => call('/send', buildSendRequest(scenario, run))));

  const [stream] = await once(open('/events?type=message'), 'response');
  await once(stream, 'data');
  const sendAndAwaitEvent = (run: number) =>
    Promise.all([once(stream, 'data'), call('/send', buildSendRequest(scenario, run))]);
  record('POST /send to its event on /events', await timeCalls(sendAndAwaitEvent));
  stream.destroy();
  await call('/send', { to: scenario.otherNames[0], thread: 't7', text: 'the last one' });
  const replayThreads = async () => {
    const [replayStream] = await once(open('/events?thread=t7&thread=t10&after_id=0'), 'response');
    for await (const chunk of replayStream) if (chunk.includes('the last one')) break;
  };
  record(
    '/events, a replay of two threads, for each 1,000 events',
    (await timeCalls(replayThreads, 1)) / (scenario.events / 1000),
  );
  record("the hub's memory after HTTP", getResidentMegabytes(await environment.getDaemonPid()), 'MB');
}

async function measureMcp(scenario: Scenario, kind: 'stdio' | 'http') {
  const { environment, agent, otherNames, record } = scenario;
  const startedAt = performance.now();
  const { client, call } = await connectMcpClient(environment, kind, `desk_${kind}`);
  record(`MCP over ${kind}, connecting`, performance.now() - startedAt);
  const pickOtherName = (run: number) => otherNames[run % otherNames.length];
  const calls: Record<string, (run: number) => object> = {
    send: (run) => buildSendRequest(scenario, run),
    inbox: () => ({}),
    list: () => ({}),
    screen: () => ({ agent: agent.name }),
    transcript: (run) => ({ agent: agent.name, last: 1 + (run % 10) }),
    events: () => ({}),
    'events of an agent': (run) => ({ agent: pickOtherName(run), type: 'message' }),
    'events in a thread': (run) => ({ thread: `t${5 * (run % 7)}` }),
    'events on a file': (run) => ({ file: `file${1 + 5 * run}.ts` }),
    claim: (run) => ({ paths: [`${kind}/part${run}/*.ts`] }),
  };
  for (const [label, input] of Object.entries(calls)) {
    const callTool = async (run: number) => {
      const output = await call(label.split(' ')[0], input(run));
      if (output.startsWith('FAILED')) throw new Error(output);
    };
    record(`MCP over ${kind}, ${label}`, await timeCalls(callTool, 60));
  }
  await client.close();
}

async function measureHooks({ environment, runtime, agent, events, record }: Scenario) {
  const call = { tool_name: 'Bash', tool_input: { command: 'ls' } };
  const payloads = [
    agent.buildPayload('PreToolUse', call),
    agent.buildPayload('PostToolBatch', { tool_calls: [call] }),
  ];
  const timedCommands = payloads.map((payload, index) => {
    const input = join(environment.root, `payload-${index}.json`);
    writeTextFile(input, payload);
    return { argv: [getShimPath(environment), 'hook', 'claude'], input, env: agent.env };
  });
  const measureToolHooks = (label: string) =>
    record(
      `hooks around a tool call, ${label}`,
      timeProcess(environment, timedCommands[0], 60) + timeProcess(environment, timedCommands[1], 60),
    );
  measureToolHooks("no users' hooks");
  writeHooks(environment.state, [{ name: 'a', trigger: 'pre_tool', matcher: 'edit', run: 'echo ok' }]);
  record("the hub's first hook call with users' hooks", await timeCalls(() => agent.fireBeforeTool(), 1));
  measureToolHooks('a hook for another tool');
  writeHooks(environment.state, [{ name: 'a', trigger: 'pre_tool', run: 'echo ok' }]);
  measureToolHooks('a pre_tool script');
  await agent.endTurn();
  for (const words of [
    ['hooks', 'log'],
    ['hooks', 'log', 'secret-warning'],
  ]) {
    record(words.join(' '), timeProcess(environment, { argv: [getShimPath(environment), ...words] }, 5));
  }

  const server = await startWebhookServer(environment);
  writeHooks(environment.state, [], { async_webhooks: [{ name: 'audit', trigger: 'post_tool', url: server.url }] });
  const { userHooks } = await loadUserHooks(runtime.paths, [{ path: join(environment.state, 'hooks/hooks.toml') }]);
  const backlogSize = Math.min(events, 20_000);
  const buildFields = (index: number) => ({
    ...buildAgentFields({ name: agent.name, tool: 'claude', directory: environment.project }, index),
    ...buildToolFields({ name: 'Bash', input: {}, command: `make part${index}`, writes: [] }),
  });
  enqueueHookJobs(
    runtime.store,
    userHooks,
    Array.from({ length: backlogSize }, (_, index) => ({ trigger: 'post_tool', fields: buildFields(index) })),
  );
  const waitForEmptyQueue = () => waitUntil(() => listHookJobQueues(runtime.store).length === 0, { timeout: 120_000 });
  record(
    'a webhook catching up on 1,000 or 20,000 events, for each 1,000',
    (await timeCalls(waitForEmptyQueue, 1)) / (backlogSize / 1000),
  );
  rmSync(join(environment.state, 'hooks'), { recursive: true });
}

async function measure(environment: TestEnvironment, agents: number, events: number) {
  const runtime = new RuntimeContext(preparePaths(environment.env, environment.project));
  environment.onClose(() => runtime.close());
  const agent = await launchFakeAgent(environment);
  const otherNames = Array.from({ length: agents - 1 }, (_, index) => `agent${index}`);
  for (const name of otherNames)
    registerAgent(runtime.store, {
      kind: 'joined',
      name,
      tool: 'adhoc',
      deliveryMode: 'pull',
      directory: environment.project,
    });
  const formatRecord = (type: string, words: string) =>
    `${JSON.stringify({ type, message: { role: type, content: [{ type: 'text', text: words }] } })}\n`;
  const formatExchange = (_, index: number) =>
    formatRecord('user', `step ${index}`) + formatRecord('assistant', 'Done. '.repeat(index % 200));
  writeTextFile(
    JSON.parse(agent.buildPayload('Stop')).transcript_path,
    Array.from({ length: events / 100 }, formatExchange).join(''),
  );
  fillLog(environment, [agent.name, ...otherNames], events);
  await waitForIdleDaemon(environment);
  await environment.hcom('hub', 'restart');

  const measurements = new Map<string, { value: number; unit: string }>();
  const record = (label: string, value: number, unit = 'ms') => void measurements.set(label, { value, unit });
  const scenario = { environment, runtime, agent, otherNames, events, record };
  await measureHttp(scenario);
  for (const kind of ['stdio', 'http'] as const) await measureMcp(scenario, kind);
  record("the hub's memory after MCP", getResidentMegabytes(await environment.getDaemonPid()), 'MB');
  await environment.hcom('hub', 'restart');
  await measureHooks(scenario);
  return measurements;
}

const small = await withTestEnvironment((environment) => measure(environment, 10, 1000));
const large = await withTestEnvironment((environment) => measure(environment, 100, 1_000_000));
printReport(
  '10 agents with 1,000 events → 100 agents with 1,000,000',
  [...small].map(([label, { value, unit }]) => {
    const values = [value, large.get(label).value];
    const limit = limits[label];
    return {
      label,
      measured: `${values.map((measurement) => measurement.toFixed(measurement < 10 ? 2 : 0)).join(' → ')} ${unit} (${(values[1] / value).toFixed(1)} ×)`,
      ...(limit && { target: `≤ ${limit} ${unit}`, isMet: Math.max(...values) <= limit }),
    };
  }),
);
