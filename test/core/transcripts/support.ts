import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { FakeAgentCli } from '../../support/fake-agent-cli.ts';
import type { TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

/** Builds one exchange in Claude Code's format. Each reply uses 100 input tokens (40 cached) and 20 output tokens. */
export function buildExchangeJsonl(
  prompt: string,
  reply = 'ok',
  { timestamp = new Date().toISOString(), cwd = '/' } = {},
) {
  const usage = { input_tokens: 60, cache_read_input_tokens: 40, output_tokens: 20 };
  const records = [
    { parentUuid: null, type: 'user', message: { role: 'user', content: prompt }, timestamp, cwd },
    { type: 'assistant', message: { role: 'assistant', id: randomUUID(), content: reply, usage } },
  ];
  return records.map((record) => `${JSON.stringify(record)}\n`).join('');
}

export function getTranscriptPath(agent: FakeAgentCli): string {
  return JSON.parse(agent.buildPayload('Stop')).transcript_path;
}

export function appendTranscript(path: string, ...exchanges: string[]) {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, exchanges.join(''));
}

/** Saves a Claude Code conversation that is unknown to hcom, and returns its id. */
export function saveExternalConversation(environment: TestEnvironment, prompt: string, cwd = environment.project) {
  const id = randomUUID();
  appendTranscript(join(environment.home, `.claude/projects/p/${id}.jsonl`), buildExchangeJsonl(prompt, 'ok', { cwd }));
  return id;
}

/** Runs `hcom r`, `f` or `restore` without waiting for readiness, and returns the fake agents that it started. */
export async function relaunchAgents(environment: TestEnvironment, args: string[], options = {}) {
  const directory = environment.createDirectory('fake-agents');
  const { stdout, stderr } = await environment.runChecked(args, {
    env: { HCOM_LAUNCH_TIMEOUT: '0' },
    expectedCodes: [0, 2],
    ...options,
  });
  const names = /^Names: (.*)$/m.exec(stdout)?.[1].split(' ') ?? [];
  const agents = names.map((name) => new FakeAgentCli(environment, name, join(directory, name)));
  for (const agent of agents) await waitUntil(() => hasStarted(agent));
  return { stdout, stderr, agents, agent: agents[0] };
}

/** Kills a fake agent and deletes its launch record. */
export async function killFakeAgent(agent: FakeAgentCli) {
  await agent.environment.hcom('kill', agent.name);
  deleteLaunchRecord(agent);
}

export function deleteLaunchRecord(agent: FakeAgentCli) {
  rmSync(join(agent.environment.createDirectory('fake-agents'), `${agent.name}.env`));
}

function hasStarted(agent: FakeAgentCli) {
  try {
    return agent.launchEnv;
  } catch {
    return undefined;
  }
}
