// The lines, fields and exit codes on which scripts written for the Rust hcom depend.
import { expect, test } from 'vitest';
import { launchFakeAgent } from '../support/fake-agent-cli.ts';
import { createTestEnvironment, parseJsonLines, type TestEnvironment } from '../support/test-environment.ts';
import { waitUntil } from '../support/wait-until.ts';

type Step = [line: string, code: number, output: string | RegExp];

/** Runs each line in a shell. A failure's text is expected on stderr, unless it is JSON. */
async function assertSteps(environment: TestEnvironment, steps: Step[]) {
  for (const [line, code, output] of steps) {
    const result = await environment.start(['bash', '-c', `hcom ${line}`]).done;
    const text = code === 0 || result.stdout.startsWith('{') ? result.stdout : result.stderr;
    const expected = typeof output === 'string' ? output : expect.stringMatching(output);
    expect({ line, code: result.code, text }).toEqual({ line, code, text: expected });
  }
}

test('start, send, events, subscriptions and stop keep their output and exit codes', async () => {
  const environment = createTestEnvironment();
  await environment.getDaemonPid();
  await assertSteps(environment, [
    ['list --json', 0, '[]\n'],
    ['start --as hera --tag w', 0, /^\[hcom:hera\]\n/],
    ['start --as nami --tag w', 0, /^\[hcom:nami\]\n/],
    ['start --as nova', 0, /^\[hcom:nova\]\n/],
    ['--name w-hera list self name', 0, 'hera\n'],
    ['list --go --name zzz', 1, /^Error: .*zzz/],
    ['list hera --sh', 0, /^export HCOM_INSTANCE_NAME=hera\nexport HCOM_SID=''\nexport HCOM_STATUS=.+\n.*DIRECTORY=/],
    ...['list self', 'stop', 'listen 1', 'events sub --idle hera'].map((line): Step => [line, 1, /who you are/]),

    ['send @HERA @w-nami -- one', 0, /^Sent to: . w-hera, . w-nami\n$/],
    ['send @bigboss --name nova -- two', 0, 'Sent to: bigboss\n'],
    ['send @nova --name nova -- three', 0, 'Sent to: nobody\n'],
    ["send 'four @nova'", 0, /^Sent to: . nova\n$/],
    ['send -- @nova five', 0, /^Sent to: . w-hera, . w-nami, . nova\n$/],
    ['send @nova --from ci --base64 c2l4 --quiet', 0, ''],
    ['events --last 1', 0, /^\{"data":\{"from":"ci","text":"six"\},"id":\d+,"instance":"ext_ci","ts":"[\dT:-]{19}",/],
    ['send @her -- x', 1, /@her\b.*\nAvailable: w-hera, w-nami, nova/],
    ['send --thread t1 -- x', 1, /no members/],
    ['send @nova --name hera --intent request --thread t1 -- ping --name hera', 0, /\[hcom\]\n.*\n\[2 new messages\]/],
    ['listen 1 --name nova', 0, /^\[4 new messages\]\n.*\n\[request:t1 #\d+\] w-hera -> nova:\n> ping\n$/s],
    ['events sub list', 0, /^ID +FOR +MODE +FILTER\n[\s\S]* hera +thread [\s\S]*^reqwatch-\d+-nova +hera +once /m],

    ['events --sql nope', 2, /^Error: /],
    ['events --wait 0.1 --from nobody', 1, '{"timed_out":true}\n'],
    ['events --status active --from ci', 1, /^Error: /],
    [`events --sql "msg_from \\!= 'bigboss' AND json_extract(data, '$.text') GLOB 's*'"`, 0, /^[^\n]*"six"[^\n]*\n$/],
    ['events launch', 1, /^\{"message":"[^"]+","status":"no_launches"\}\n$/],
    ['events sub --idle hera --name nova', 0, /^Subscription sub-[0-9a-f]{8} created\n/],
    ['events sub --idle hera --name nova', 0, /^Subscription sub-[0-9a-f]{8} already exists\n/],
    [`events unsub "$(hcom events sub "type='life'" --name nova | sed -n s/^sub-//p)"`, 0, /^Removed sub-[0-9a-f]{8}/],
    ['events unsub zz', 1, /^Error: /],

    ['bundle create T --description d --events 1 --name nova --json', 0, /^\{"bundle_id":"bundle:[0-9a-f]{8}"\}\n$/],
    ['transcript search x --json', 0, '{"count":0,"results":[],"scope":"hcom"}\n'],
    ['archive --json', 0, '{"archives":[],"count":0}\n'],
    ['config hints brief', 0, 'Set HCOM_HINTS = brief\n'],
    ['config nope', 0, 'HCOM_NOPE: (not set)\n'],

    ...['term hera', 'kill hera', 'kill zz', 'stop zz', 'list zz'].map((line): Step => [line, 1, /^Error: /]),
    ['kill all', 0, 'Killed 0\n'],
    ['stop --name nova', 0, 'Stopped hcom for nova.\n'],
    ['stop tag:w', 0, 'Stopped: w-hera, w-nami\n'],
    ['send @nami -- x', 1, /has stopped/],
  ]);
  expect(Object.keys(JSON.parse(await environment.hcom('bundle', 'list', '--json'))[0])).toEqual(
    expect.arrayContaining(['id', 'bundle_id', 'title', 'description', 'created_by', 'events', 'timestamp']),
  );
});

test('launch, term and kill keep their output, from the batch id to the stop snapshot', async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment, {
    args: ['--tag=w', '--batch-id', 'b1', '--pty', '--go', '--model', 'opus'],
  });
  const { name } = agent;
  expect(agent.launchArgs.join(' ')).toContain('--model opus');
  expect(agent.launchArgs.filter((word) => /^--(tag|batch-id|pty|go)/.test(word))).toEqual([]);
  await agent.fireBeforeTool('Bash', { command: 'git push' });
  await assertSteps(environment, [
    ['events launch b1', 0, /"batch_id":"b1".*"expected":1.*"ready":1,"status":"ready"/],
    ['events --action batch_launched --full', 0, new RegExp(`"count_requested":1.*"instances":\\["${name}"\\]`)],
    [`events --cmd '^git' --agent ${name}`, 0, /"context":"tool:Bash","detail":"git push".*"status":"active"/],
    [`list --format '{name} {tag} {tool} {headless}'`, 0, `w-${name} w claude true\n`],
    [`list ${name} session_id`, 0, `${agent.conversationId}\n`],
    [`term inject ${name} hello --enter`, 0, `Injected 5 chars + enter to ${name}\n`],
    [`term ${name} --json`, 0, /"cursor":\[\d+,\d+\].*"input_text":null,"lines":\["hello".*"size":\[\d+,\d+\]/],
    ['kill tag:w', 0, new RegExp(`^Sent SIGTERM to process group \\d+ for '${name}'\nKilled 1 \\(tag:w\\)\n$`)],
  ]);
  const [{ data }] = parseJsonLines(await environment.hcom('events', '--action', 'stopped', '--full'));
  expect(data.snapshot).toMatchObject({ name, tag: 'w', tool: 'claude', session_id: agent.conversationId });
});

test('start passes a program its options without --, and rejects an unknown option before the program name', async () => {
  const environment = createTestEnvironment();
  const words = ['start', '--as', 'echo', 'sh', '-c', 'echo "got $0"; cat', '-x', '--headless'];
  await environment.run(words, { env: { HCOM_LAUNCH_TIMEOUT: '0' } });
  await waitUntil(async () => (await environment.hcom('term', 'echo')).includes('got -x'));
  await assertSteps(environment, [['start --orphn x', 1, /unknown option '--orphn'. Did you mean --orphan\?/]]);
});

test('an invalid command gets a suggestion', async () => {
  const environment = createTestEnvironment();
  await environment.getDaemonPid();
  await environment.join('luna', '--tag', 'w');
  await assertSteps(environment, [
    ['resume luna', 1, /Did you mean r\?/],
    ['gemini-cli', 1, /Did you mean gemini\?/],
    ['term injct luna x', 1, /\nDid you mean hcom term inject\?\n$/],
    ['transcript serach x', 1, /\nDid you mean hcom transcript search\?\n$/],
    ['term debug on', 1, /hcom term NAME --follow --json/],
    ['transcript', 1, /specify the agent/],
    ['list --stopped luna', 1, /w-luna has not stopped/],
    ['stop zz', 1, "Error: no agent is named 'zz'. See: hcom list\n"],
  ]);
});

test("a daemon that a script starts does not hold the script's pipes open", async () => {
  const environment = createTestEnvironment();
  const { stdout } = await environment.start(['bash', '-c', 'hcom hub start 63>&1 | cat']).done;
  expect(stdout).toContain(`pid ${await environment.getDaemonPid()}`);
});
