import { expect, test } from 'vitest';
import { type FakeAgentCli, launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';

const createTask = (agent: FakeAgentCli, id: number, subject = `job ${id}`) =>
  agent.fireHook('TaskCreated', { task_id: `${id}`, task_subject: subject });
const completeTask = (agent: FakeAgentCli, id: number) =>
  agent.fireHook('TaskCompleted', { task_id: `${id}`, task_subject: `job ${id}` });

test('tasks are logged as events, and are listed across agents', async () => {
  const environment = createTestEnvironment();
  const [one, two] = [await launchFakeAgent(environment, { tag: 'w' }), await launchFakeAgent(environment)];
  await createTask(one, 1);
  await createTask(one, 2);
  await createTask(two, 1, 'their\x1b[2J\njob');
  await completeTask(one, 1);
  await createTask(one, 3);
  await one.fireAfterTool('TaskUpdate', { taskId: '3', status: 'deleted' });
  const listTasks = async (...args: string[]) =>
    JSON.parse(await environment.hcom('tasks', ...args, '--json')).map(
      (task) => `${task.base_name} ${task.id} ${task.status}`,
    );
  const all = [`${one.name} 1 completed`, `${one.name} 2 open`, `${two.name} 1 open`];
  expect(await listTasks()).toEqual(all);
  for (const tag of ['tag:w', '@w', '@W-']) expect(await listTasks(tag, '--open')).toEqual([all[1]]);
  expect(await environment.hcom('tasks', two.name)).toMatch(/^\[ \] \w+ +#1 +\d+s {2}their \[2J job\n$/);
  const events = await environment.listEvents('--agent', one.name, '--type', 'life');
  expect(events.at(-2).data).toMatchObject({ action: 'task_completed', task_id: '1', subject: 'job 1' });

  await environment.hcom('kill', two.name);
  expect(await listTasks()).toEqual(all.slice(0, 2));
  expect(await listTasks('--all')).toEqual(all);
});

test('the stop gate is off by default, and reports each open request and task once', async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  const sendRequest = async (text: string) =>
    JSON.parse(await environment.hcom('send', `@${agent.name}`, '--intent', 'request', '--json', '--', text)).id;
  await agent.submitPrompt();
  const [answered, ignored] = [await sendRequest('one'), await sendRequest('two')];
  await agent.fireAfterTool();
  await agent.run('send', '--reply-to', `${answered}`, '--', 'done');
  await createTask(agent, 1);
  await createTask(agent, 2);
  await completeTask(agent, 2);
  expect((await agent.endTurn()).context).toBe('');

  await environment.hcom('config', 'stop_gate', 'true');
  await agent.submitPrompt();
  const { context } = await agent.endTurn();
  expect(context.match(/^- .*/gm)).toEqual([`- request #${ignored} from bigboss: "two"`, '- task 1: "job 1"']);
  expect(await agent.getRow()).toMatchObject({ status: 'active' });
  expect((await agent.endTurn({ stop_hook_active: true })).context).toBe('');
  await agent.submitPrompt();
  expect((await agent.endTurn()).context).toBe('');
  expect(await agent.getRow()).toMatchObject({ status: 'listening' });
});

test('the stop gate continues a turn at most three times, even if the agent keeps creating tasks', async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  await environment.hcom('config', '-i', agent.name, 'stop_gate', 'true');
  await agent.submitPrompt();
  const wasContinued: boolean[] = [];
  for (const id of [1, 2, 3, 4]) {
    await agent.fireBeforeTool();
    await createTask(agent, id);
    wasContinued.push((await agent.endTurn()).context !== '');
  }
  expect(wasContinued).toEqual([true, true, true, false]);
  await agent.submitPrompt();
  expect((await agent.endTurn()).context).toContain('job 4');
});
