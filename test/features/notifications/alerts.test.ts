import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { logStatus } from '../../../src/core/lifecycle/status.ts';
import {
  listOverviewsWithPendingActions,
  selectWaitingAgents,
} from '../../../src/features/notifications/pending-user-actions.ts';
import { appendEvent } from '../../../src/store/events.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestRuntime, patchAgent } from '../../support/runtime.ts';
import { createTestEnvironment, type TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { AttachedTmuxClient } from '../../tmux-plugin/attached-client.ts';

const approval = { tool_name: 'Bash', tool_input: { command: 'make deploy' } };

/** Sets `notify_command` to append each alert to a file. Returns a function that waits for `count` alerts. */
async function recordAlerts(environment: TestEnvironment) {
  const file = join(environment.root, 'alerts');
  const script = `#!/bin/sh\nprintf '%s\\n' "$HCOM_ALERT_KIND|$HCOM_ALERT_AGENT|$1|$2" >>'${file}'`;
  writeFileSync(join(environment.home, 'tell'), script, { mode: 0o755 });
  await environment.hcom('config', 'notify', 'command');
  await environment.hcom('config', 'notify_command', "~/tell 'first word'");
  const readLines = () => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : []);
  return (count: number) => waitUntil(() => readLines().length >= count && readLines(), { describe: readLines });
}

test('each alert runs notify_command once, including across a daemon restart', async () => {
  const environment = createTestEnvironment();
  const waitForAlerts = await recordAlerts(environment);
  const agent = await launchFakeAgent(environment);
  const { name } = agent;
  await agent.fireHook('PermissionRequest', approval);
  await agent.fireHook('PermissionRequest', approval);
  await waitForAlerts(1);
  await agent.fireHook('PermissionRequest', { tool_name: 'AskUserQuestion', tool_input: {} });
  await waitForAlerts(2);
  await environment.hcom('hub', 'restart');
  await agent.fireHook('StopFailure', { error: 'rate_limit', last_assistant_message: "You've hit your limit" });
  await waitForAlerts(3);
  await agent.run('send', '@bigboss', '--', '$(touch ran)\n"done"');
  expect(await waitForAlerts(4)).toEqual([
    `approval|${name}|first word|hcom: ${name} is blocked: approval of make deploy`,
    `question|${name}|first word|hcom: ${name} is blocked: a question for you`,
    `usage-limit|${name}|first word|hcom: ${name} is blocked: usage limit reached`,
    `mail|${name}|first word|hcom: ${name} writes: $(touch ran) "done"`,
  ]);
});

test('two dialogs opened while no daemon ran produce one alert, for the current dialog', async () => {
  const { environment, store } = createTestRuntime('luna');
  const waitForAlerts = await recordAlerts(environment);
  await environment.hcom('hub', 'stop');
  for (const detail of ['make', 'make deploy']) {
    const status = { value: 'blocked', context: 'approval', detail } as const;
    logStatus(store, patchAgent(store, 'luna', { status }), status);
  }
  await environment.getDaemonPid();
  await waitForAlerts(1);
  await environment.hcom('send', '@bigboss', '--from', 'ci', '--', 'last');
  expect(await waitForAlerts(2)).toEqual([
    expect.stringMatching(/approval of make deploy$/),
    expect.stringMatching(/last$/),
  ]);
});

test('a held message raises an alert, and its recipient is listed as waiting', async () => {
  const environment = createTestEnvironment();
  const waitForAlerts = await recordAlerts(environment);
  await environment.hcom('config', 'hold_notice', '1');
  await environment.enterTmux();
  const { name } = await launchFakeAgent(environment, { hasPrompt: true });
  await environment.tmux('copy-mode', '-t', '%1');
  await environment.hcom('send', `@${name}`, '--', 'hello');
  expect(await waitForAlerts(1)).toEqual([
    expect.stringMatching(`^held.*mail for ${name} is held: its pane is scrolled back`),
  ]);
  expect(await environment.hcom('waiting')).toMatch(
    new RegExp(`^${name} +\\d+s +mail held: its pane is scrolled back`),
  );
});

test('by default an alert shows a tmux message and rings the terminal bell', async () => {
  const environment = createTestEnvironment();
  const client = await AttachedTmuxClient.startWithPlugin(environment);
  await environment.join('luna');
  await environment.hcom('send', '@bigboss', '--name', 'luna', '--', '100%d #{pid} #[fg=red] #(touch ran)');
  await client.waitForScreenText('hcom: luna writes: 100%d #{pid} #[fg=red] #(touch ran)');
  expect(await client.expandFormat('#{window_bell_flag}')).toBe('1');
});

test.runIf(process.platform === 'linux')('notify = "desktop" reaches a real notification daemon', async () => {
  const environment = createTestEnvironment();
  const readFirstLine = async (argv: string[]) => {
    const { output } = environment.start(argv);
    return (
      await waitUntil(() => output.stdout.endsWith('\n') && output.stdout, { describe: () => output.stderr })
    ).trim();
  };
  environment.env.DISPLAY = `:${await readFirstLine(['Xvfb', '-displayfd', '1', '-nolisten', 'tcp'])}`;
  const config = join(environment.root, 'bus.conf');
  const policy = '<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>';
  writeFileSync(
    config,
    `<busconfig><listen>unix:path=${environment.root}/bus</listen><policy context="default">${policy}</policy></busconfig>`,
  );
  environment.env.DBUS_SESSION_BUS_ADDRESS = await readFirstLine([
    'dbus-daemon',
    `--config-file=${config}`,
    '--print-address',
  ]);
  const { output } = environment.start(['stdbuf', '-oL', 'dunst', '-print']);
  await waitUntil(async () => (await environment.start(['notify-send', 'ready']).done).code === 0, {
    describe: () => output.stderr,
  });

  await environment.hcom('config', 'notify', 'desktop');
  await environment.join('luna');
  await environment.hcom('send', '@bigboss', '--name', 'luna', '--', '<b>done</b> & tested');
  await waitUntil(() => output.stdout.includes('hcom: luna writes: <b>done</b> & tested'), {
    describe: () => output.stdout,
  });
});

test('title_mode controls the content of pane labels', async () => {
  const environment = createTestEnvironment();
  await environment.enterTmux();
  const agent = await launchFakeAgent(environment);
  const readLabel = async () =>
    (await environment.tmux('display', '-p', '-t', '%1', '#{@hcom-name}|#{@hcom-state}')).trim();
  const waitForLabelState = (state: string) =>
    waitUntil(async () => (await readLabel()) === `${agent.name}|${state}`, { describe: readLabel });
  await waitForLabelState('idle');
  for (const [mode, state] of [
    ['label', ''],
    ['combined', 'working'],
    ['off', ''],
  ]) {
    await environment.hcom('config', 'title_mode', mode);
    await agent.fireBeforeTool();
    await waitForLabelState(state);
  }
});

test('a request to the user stays pending across tool calls until a prompt, and a new request is pending again', () => {
  const { store, agents } = createTestRuntime('luna');
  const request = { from: 'luna', text: 'may I?', mentions: ['bigboss'], delivered_to: [], intent: 'request' };
  const isWaitingAfter = (context: string) => {
    logStatus(store, agents[0], { value: 'active', context });
    return selectWaitingAgents(listOverviewsWithPendingActions(store)).length > 0;
  };
  appendEvent(store, 'message', 'luna', request);
  expect(['tool:Bash', 'tool:Edit', 'prompt', 'tool:Bash'].map(isWaitingAfter)).toEqual([true, true, false, false]);
  appendEvent(store, 'message', 'luna', request);
  expect(isWaitingAfter('tool:Bash')).toBe(true);
});
