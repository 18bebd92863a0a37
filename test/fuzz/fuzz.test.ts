import { afterAll, test } from 'vitest';
import { checkMutations } from './mutation.ts';
import { runTarget } from './target.ts';
import { removeTempDirectory, targets } from './targets/index.ts';

afterAll(removeTempDirectory);

test.each(targets)('mutated input is parsed or rejected with an expected error: $name', (target) =>
  checkMutations(target, { seed: 1, numRuns: 50 }),
);

const wakeFrame = '<task-notification><summary>hcom: new mail</summary>';
const buildPromptPayload = (text: string) =>
  JSON.stringify({ hook_event_name: 'UserPromptSubmit', session_id: 's', prompt: text });
const toJsonLines = (...records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
const repeatToMegabyte = (piece: string) => piece.repeat(2 ** 20 / piece.length);

// Regression inputs: each one has crashed its parser or blocked it for minutes.
// biome-ignore format: a table reads best with a row per line
const pathologicalInputs = [
  ['addresses', `@a${repeatToMegabyte(':')}b`],
  ['addresses', Array.from({ length: 200_000 }, (_, index) => `@x${index}`).join(' ')],
  ['command line', `send${repeatToMegabyte(' @a')}`],
  ['command line', `send --ttl ${repeatToMegabyte('1')}x`],
  ['base64 body', `${repeatToMegabyte(' ')}!`],
  ["CLIs' arguments", ' a'.repeat(200_000)],
  ['hcom in a shell command', `${repeatToMegabyte('(a=')} echo hcom`],
  ['hcom in a shell command', `hcom ${repeatToMegabyte('<<a')}`],
  ['hcom in a shell command', repeatToMegabyte('hcom list;')],
  ['claim patterns', '{a,aa}+'],
  ['claim patterns', `${'{a,a}'.repeat(50)}b`],
  ['written paths', repeatToMegabyte('a/')],
  ['relay brokers', 'mqtt://me:100%@host'],
  ['claude screen', 'Do you want to ? \n'.repeat(6000)],
  ['copilot screen', repeatToMegabyte('Allow execution of ')],
  ['gemini screen', '─\n'.repeat(100_000)],
  ['pi screen', `────\n\x1b[7m \x1b[0m\n${repeatToMegabyte('esc ')}\n────\n`],
  ['codebuddy transcript', toJsonLines({ role: 'user', content: 'go', timestamp: 1e308 })],
  ['codebuddy transcript', toJsonLines({ role: 'user', content: 'go' }, { type: 'function_call_result', output: { text: repeatToMegabyte('"tool-hint"><hcom').repeat(8) } })],
  ['copilot transcript', toJsonLines({ type: 'user.message', data: { transformedContent: repeatToMegabyte('<system_reminder>\n<hcom').repeat(8) } })],
  ['gemini transcript', toJsonLines({ type: 'user', content: [{ text: `go<hook_context>${repeatToMegabyte('\n\n&lt;hcom').repeat(8)}` }] })],
  ['opencode hook payloads', '{"kind":"tool-start","contextLimit":0,"call":null}'],
  ['claude hook payloads', buildPromptPayload(`${wakeFrame}<system-reminder>hcom: ${repeatToMegabyte(' ')}a`)],
  ['claude hook payloads', buildPromptPayload(wakeFrame + repeatToMegabyte('<system-reminder>hcom: '))],
];

test.each(pathologicalInputs)('pathological input %# for %s causes no crash or timeout', (name, text) =>
  runTarget(
    targets.find((target) => target.name === name),
    text,
  ),
);
