import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parsePluginAnswer, pluginProtocol, serializePluginEvent } from '../../../hooks/common/plugin-protocol.ts';
import { findCli } from '../../../hooks/index.ts';
import { getFixturePath } from '../claude/recordings.ts';

// Plugins loaded by an earlier release keep running after an upgrade, so the JSON keys must not change.

test.each(['opencode', 'kilo', 'pi'])("%s's recorded events survive parsing and serialization unchanged", (name) => {
  const lines = readFileSync(getFixturePath(findCli(name), 'hooks.jsonl'), 'utf8')
    .trim()
    .split('\n');
  const payloads = lines.map((line) => JSON.parse(line));
  const events = payloads.map((payload) => pluginProtocol.parse(payload, {}));
  expect(events.find(({ kind }) => kind === 'prompt')).toMatchObject({ isFromUser: true });
  expect(events.map((event) => JSON.parse(serializePluginEvent(event)))).toEqual(payloads);
});

test('an answer carries the agent directory under the JSON key agentFolder', () => {
  const event = { kind: 'wake-check', nativeName: 'wake', contextLimit: 0 } as const;
  const { stdout } = pluginProtocol.reply(event, { wake: '<hcom>' }, '/agent');
  expect(stdout).toBe('{"wake":"<hcom>","agentFolder":"/agent"}');
  expect(parsePluginAnswer(stdout)).toEqual({ wake: '<hcom>', agentDirectory: '/agent' });
});
