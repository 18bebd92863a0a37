// Adapter behaviour that the contract suite cannot trigger through the real core, tested with a fake core.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findCli, type HookAnswer, type HookEvent } from '../../hooks/index.ts';
import { callTool, createScript, replyText, runShell, writeFile } from './model/script.ts';
import { codebuddy } from './support/codebuddy.ts';
import { copilot } from './support/copilot.ts';
import { startFakeCore } from './support/fake-core.ts';
import { gemini } from './support/gemini.ts';
import { kilo } from './support/kilo.ts';
import { opencode } from './support/opencode.ts';
import { pi } from './support/pi.ts';
import { createRealEnvironment } from './support/real-cli.ts';

const buildFullContext = (limit: number) => `first${'€'.repeat(limit - 9)}last`;

function answerHook(event: HookEvent): HookAnswer {
  if (event.kind === 'turn-end' && event.contextLimit > 0 && !event.isContinuation) return { context: 'go on now' };
  if (event.kind === 'tool-end' && event.contextLimit > 0) return { context: buildFullContext(event.contextLimit) };
  if (event.kind !== 'tool-start') return {};
  if (event.call.writes.length > 0) return { refusal: 'luna has claimed it' };
  return event.call.command === 'hcom send old' ? { input: { ...event.call.input, command: 'hcom send new' } } : {};
}

const subagentCalls = {
  gemini: (prompt) => callTool('invoke_agent', { agent_name: 'generalist', prompt }),
  opencode: (prompt) => callTool('task', { subagent_type: 'general', description: 'Helps', prompt }),
  kilo: (prompt) => callTool('task', { subagent_type: 'general', description: 'Helps', prompt }),
  copilot: (prompt) =>
    callTool('task', { agent_type: 'task', name: 'help', description: 'Helps', mode: 'sync', prompt }),
  codebuddy: (prompt) => callTool('Agent', { subagent_type: 'general-purpose', description: 'Helps', prompt }),
};

describe.each([gemini, opencode, kilo, copilot, pi, codebuddy])('$name', (realCli) => {
  const cli = findCli(realCli.name);

  test('denies and rewrites tool calls, delivers context up to contextLimit, and identifies subagents', async () => {
    const { environment, model } = await createRealEnvironment(realCli);
    const { launch, events, waitForEvent } = await startFakeCore(environment, cli, answerHook);
    const claimed = join(environment.project, 'claimed.txt');
    const subagent = [subagentCalls[cli.name]?.(createScript(runShell('hcom send subagent'))) ?? []].flat();
    const prompt = createScript(writeFile(claimed, 'mine'), runShell('hcom send old'), ...subagent, replyText('done'));
    const pane = await launch({ prompt, systemPrompt: 'Speak like a pirate.' });
    const turnEnd = await waitForEvent(pane, (event) => event.kind === 'turn-end');
    const findToolEnd = (command: string) =>
      events.find((event) => event.kind === 'tool-end' && event.results[0].call.command?.match(command));

    expect(model.turns[0].text).toContain('Speak like a pirate.');
    expect(events.find((event) => event.kind === 'tool-start').call.writes).toEqual([claimed]);
    expect(existsSync(claimed)).toBe(false);
    await model.waitForRequest(
      'luna has claimed it',
      'hcom ran: send new',
      buildFullContext(findToolEnd('old|new').contextLimit),
    );
    if (turnEnd.contextLimit > 0) await model.waitForRequest('go on now');
    if (subagent.length > 0) {
      const end = findToolEnd('subagent');
      expect(end.subagent !== undefined || end.contextLimit === 0).toBe(true);
      expect(events.filter((event) => event.kind === 'prompt' && event.text.startsWith('script'))).toHaveLength(1);
    }
  });
});
