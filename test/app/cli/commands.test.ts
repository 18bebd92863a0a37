import { expect, test } from 'vitest';
import { commandEntries } from '../../../src/app/cli/registry.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';

test('each help page has an example, and the top-level help fits 80x24', async () => {
  const environment = createTestEnvironment();
  await environment.getDaemonPid();
  const top = (await environment.hcom('--help')).split('\n');
  expect([top.length <= 24, top.filter(({ length }) => length > 80)]).toEqual([true, []]);
  for (const name of commandEntries.keys())
    expect(await environment.hcom(...name.split(' '), '--help')).toMatch(/Examples:\n {2}.*hcom/);
  expect(await environment.hcom('-v')).toMatch(/^hcom \d+\.\d+\.\d+\n$/);
});

test('a mistyped command or option exits 1 and suggests the closest match', async () => {
  const environment = createTestEnvironment();
  expect(await environment.run(['sned'])).toMatchObject({
    code: 1,
    stderr: "Error: unknown command 'sned'. Did you mean send? See: hcom --help\n",
  });
  expect(await environment.run(['list', '--jsno'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Did you mean --json?'),
  });
});

test('list has the fields that scripts read', async () => {
  const environment = createTestEnvironment();
  expect(await environment.hcom('list', '--json')).toBe('[]\n');
  await environment.join('ann', '--tag', 'w');
  const [row] = await environment.listAgents();
  expect(Object.keys(row)).toEqual(Object.keys(row).sort());
  expect(row).toMatchObject({
    ...{
      name: 'w-ann',
      base_name: 'ann',
      tag: 'w',
      tool: 'adhoc',
      status: 'inactive',
      status_context: 'tool:start',
      status_detail: '',
    },
    ...{
      unread_count: 0,
      headless: false,
      session_id: '',
      directory: environment.project,
      parent_name: null,
      agent_id: null,
    },
    ...{
      background_log_file: null,
      transcript_path: null,
      hooks_bound: false,
      process_bound: false,
      launch_context: {},
    },
    ...{ created_at: expect.any(Number), status_age_seconds: expect.any(Number), description: expect.any(String) },
  });
  expect(await environment.hcom('list', '--format', '{name}:{unread_count}:{agent_id}')).toBe('w-ann:0:\n');
  expect(JSON.parse(await environment.hcom('--name', 'w-ann', 'list', 'self', '--json'))).toMatchObject({
    name: 'ann',
    session_id: null,
  });
  expect(await environment.hcom('list', 'ann', '--sh')).toContain('export HCOM_INSTANCE_NAME=ann\n');
  expect((await environment.run(['list', '--format', '{nope}'])).code).toBe(1);
});

test('events prints JSON lines with sorted keys, abbreviated without --full', async () => {
  const environment = createTestEnvironment();
  await environment.join('ann', '--tag', 'w');
  await environment.hcom('send', '-b', '@ann', '--', 'hi');
  expect(await environment.hcom('events', '--last', '1', '--name', 'ann')).toMatch(
    /^\{"data":\{"from":"bigboss","text":"hi"\},"id":\d+,"instance":"ext_bigboss","ts":"[\d-]{10}T[\d:]{8}","type":"message"\}\n$/,
  );
  expect(await environment.listEvents('--from', 'bigboss')).toMatchObject([
    {
      ts: expect.stringMatching(/\.\d{6}\+00:00$/),
      data: { scope: 'mentions', sender_kind: 'external', delivered_to: ['ann'] },
    },
  ]);
  expect((await environment.listEvents('--agent', 'w-ann', '--type', 'life')).map(({ data }) => data.action)).toEqual([
    'created',
    'started',
  ]);
});

test('status reports each problem with its fix', async () => {
  const environment = createTestEnvironment();
  const env = { HCOM_TIMEOUT: '0' };
  expect((await environment.run(['status'], { env })).stdout).toMatch(
    /HCOM_TIMEOUT must be an integer.*npm install -g/s,
  );
  const status = JSON.parse((await environment.run(['status', '--json'], { env })).stdout);
  expect(status).toMatchObject({
    hub: { pid: await environment.getDaemonPid() },
    config_valid: false,
    tools: { claude: { installed: false } },
  });
});

test('status reports no problems for a healthy installation', async () => {
  const environment = createTestEnvironment();
  await launchFakeAgent(environment);
  expect(await environment.hcom('status')).toMatch(/\nNo problems found\.\n$/);
});

test("the hooks that the Rust hcom left in a CLI's settings exit 0 with no output", async () => {
  const environment = createTestEnvironment();
  await environment.getDaemonPid();
  for (const verb of ['sessionstart', 'pre', 'poll', 'permission-request', 'codex-stop', 'gemini-aftertool']) {
    expect(await environment.run([verb], { input: '{"session_id":"x"}' })).toEqual({ code: 0, stdout: '', stderr: '' });
  }
});
