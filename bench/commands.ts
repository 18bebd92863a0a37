// Every command that exits by itself, and each CLI's hooks, with 12 and with 100 agents.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { split } from 'shlex';
import { agentClis } from '../hooks/index.ts';
import { registerAgent } from '../src/core/lifecycle/join.ts';
import { preparePaths } from '../src/core/runtime/paths.ts';
import { RuntimeContext } from '../src/core/runtime/runtime-context.ts';
import { launchFakeAgent } from '../test/support/fake-agent-cli.ts';
import { packageRoot, type TestEnvironment } from '../test/support/test-environment.ts';
import { fillLog } from './support/fill-log.ts';
import {
  createBaselineCommand,
  getShimPath,
  printReport,
  type TimedCommand,
  timeInterleaved,
  waitForIdleDaemon,
  withTestEnvironment,
} from './support/measure.ts';

// biome-ignore format: one command per line would dominate the file
const daemonCommands = [
  '--help', 'list', 'list -v', 'list --tree', 'list --stopped', 'inbox', 'receipts', 'waiting', 'tasks', 'claims',
  'listen 0 --name agent2', 'claim src/a.ts --name agent2', 'release --name agent2', 'start --as agent2', 'unpause',
  'bundle list', 'bundle create Notes --description Done --events 1-20 --name agent2', 'events sub list', 'events launch',
  'events --last 1000', 'events --agent agent3 --type message', "events --sql \"msg_thread = 't5'\" --last 5",
  'complete -- send @ag', 'completions bash', 'update', 'term', 'usage',
];
// biome-ignore format: as above
const standaloneCommands = [
  'config', 'config tag dev', 'status', 'hooks', 'hooks list', 'hooks paths', 'hooks log', 'hooks trust', 'archive', 'relay',
  'run', 'run docs', 'skills', 'transcript timeline', 'transcript search stats', 'bundle prepare --for agent2', 'worktrees',
  'restore', 'tmux', 'hub', 'hub url',
];
const noDaemonCommands = ['send -b @agent3 -- hi', 'list --json', 'events --type status', 'listen 0 --name agent2'];

/** The hook payloads before and after one shell call, in the format of `cli`. */
function buildToolPayloads(cli: string, output: string): object[] {
  const input = { command: 'npm test' };
  if (['opencode', 'kilo', 'pi'].includes(cli)) {
    const call = { name: 'bash', input, ...input, writes: [] };
    const commonFields = { conversationId: cli, nativeName: 'tool' };
    return [
      { ...commonFields, kind: 'tool-start', call, contextLimit: 0 },
      { ...commonFields, kind: 'tool-end', results: [{ call, output }], contextLimit: 10_000 },
    ];
  }
  const call = { tool_name: cli === 'gemini' ? 'run_shell_command' : 'Bash', tool_input: input, tool_use_id: 'call_1' };
  const commonFields = { session_id: cli, cwd: '/', transcript_path: '/none.jsonl' };
  const result = { ...call, tool_response: output };
  const [beforeEvent, afterEvent] = cli === 'gemini' ? ['BeforeTool', 'AfterTool'] : ['PreToolUse', 'PostToolUse'];
  return [
    { ...commonFields, ...call, hook_event_name: beforeEvent },
    cli === 'claude'
      ? { ...commonFields, hook_event_name: 'PostToolBatch', tool_calls: [result] }
      : { ...commonFields, ...result, hook_event_name: afterEvent },
  ];
}

async function measure(environment: TestEnvironment, agents: number, events: number) {
  await environment.start(['git', 'init', '--quiet']).done;
  const cliNamesWithHooks = agentClis.filter(({ hooks }) => hooks).map(({ name }) => name);
  const names = [(await launchFakeAgent(environment)).name];
  while (names.length < Math.max(4, agents - cliNamesWithHooks.length))
    names.push(await environment.join(`agent${names.length}`));
  fillLog(environment, names, events);
  await waitForIdleDaemon(environment);
  const runtime = new RuntimeContext(preparePaths(environment.env, environment.project));
  for (const name of cliNamesWithHooks)
    registerAgent(runtime.store, {
      kind: 'joined',
      name,
      tool: name,
      deliveryMode: 'hooks',
      directory: '/',
      conversationId: name,
      hasInstructions: true,
    });
  runtime.close();

  const shim = getShimPath(environment);
  let fileCount = 0;
  const writeInputFile = (content: string) => {
    writeFileSync(join(environment.root, `input${++fileCount}`), content);
    return join(environment.root, `input${fileCount}`);
  };
  const buildHookCommands = (cli: string, output: string) =>
    buildToolPayloads(cli, output).map((payload) => ({
      argv: [shim, 'hook', cli],
      input: writeInputFile(JSON.stringify(payload)),
    }));
  const buildCase = (line: string): [string, TimedCommand[]] => [
    line,
    [{ argv: [shim, ...split(line)], mayFail: /^(listen|events launch)/.test(line) }],
  ];
  const timeCases = (baselineCommand: TimedCommand, cases: [string, TimedCommand[]][], runs: number) => {
    const [baselineMs, ...times] = timeInterleaved(
      environment,
      [baselineCommand, ...cases.flatMap(([, timedCommands]) => timedCommands)],
      {
        rounds: 3,
        runs,
      },
    );
    return cases.map(([label, timedCommands]) => {
      const ms = times.splice(0, timedCommands.length).reduce((sum, part) => sum + part);
      return { label, ms, ratio: ms / baselineMs };
    });
  };

  const daemonResults = timeCases(
    createBaselineCommand(environment),
    [
      ...daemonCommands.map(buildCase),
      ['list, by the hcom on PATH', [{ argv: [join(packageRoot, 'bin/hcom'), 'list'] }]],
      ...cliNamesWithHooks.map((cli): [string, TimedCommand[]] => [
        `${cli}'s hooks around a tool call`,
        buildHookCommands(cli, '12 passed\n'),
      ]),
      ["claude's, with 100 kB of output", buildHookCommands('claude', 'a line of output\n'.repeat(6000))],
    ],
    15,
  );
  const unaffectedAgents = (await environment.listAgents()).filter(
    (row) => cliNamesWithHooks.includes(row.name) && !/^tool:(?!start)/.test(row.status_context),
  );
  if (unaffectedAgents.length > 0)
    throw new Error(`the hooks of ${unaffectedAgents.map(({ name }) => name)} had no effect`);
  const largeSend = { argv: [shim, 'send', '@agent1'], input: writeInputFile('a line of a long brief\n'.repeat(4400)) };
  const bareNode = { argv: [process.execPath, '-e', '0'] };
  const standaloneResults = timeCases(bareNode, standaloneCommands.map(buildCase), 3);
  // Runs after the other cases, which would otherwise read its large messages from the log.
  daemonResults.push(...timeCases(createBaselineCommand(environment), [['send of 100 kB', [largeSend]]], 15));
  await environment.hcom('hub', 'stop');
  // Simulate a sandbox, so that no daemon starts.
  environment.env.CODEX_SANDBOX = '1';
  const noDaemonCases = [
    ...noDaemonCommands.map(buildCase),
    ["claude's hook", buildHookCommands('claude', '').slice(1)] as [string, TimedCommand[]],
  ];
  standaloneResults.push(
    ...timeCases(bareNode, noDaemonCases, 3).map((row) => ({ ...row, label: `${row.label}, with no hub` })),
  );

  printReport(`${agents} agents, ${events.toLocaleString('en')} events`, [
    ...daemonResults.map(({ label, ms, ratio }) => ({
      label,
      measured: `${ms.toFixed(2)} ms  ${ratio.toFixed(2)} × baseline`,
    })),
    ...standaloneResults.map(({ label, ms, ratio }) => ({
      label,
      measured: `${ms.toFixed(0)} ms  ${ratio.toFixed(2)} × node -e 0`,
      target: '< 3 ×',
      isMet: ratio < 3,
    })),
  ]);
}

await withTestEnvironment((environment) => measure(environment, 12, 1000));
await withTestEnvironment((environment) => measure(environment, 100, 1_000_000));
