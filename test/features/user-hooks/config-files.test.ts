import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseHookOutput } from '../../../src/features/user-hooks/hook-result.ts';
import { parseUserHooks } from '../../../src/features/user-hooks/parse.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { writeHooks, writeTextFile } from './support.ts';

const parseTomlHooks = (text: string) => parseUserHooks({ path: '/h/hooks.toml' }, text);
const parseJsonHooks = (text: string) => parseUserHooks({ path: '/hooks.json' }, text);
const validEntry = '[[hooks]]\nname = "a"\ntrigger = "pre_tool"\nscript = "a.sh"\n';
const webhookEntry = 'name = "w"\ntrigger = "error"\nurl = "http://127.0.0.1/"\n';

test('entries get their defaults', () => {
  expect(parseTomlHooks(`${validEntry}[[async_webhooks]]\n${webhookEntry}`).userHooks).toMatchObject([
    { path: '/h/a.sh', interpreter: 'bash', timeoutMs: 2000, isEnabled: true, deniesOnError: false },
    { method: 'POST', timeoutMs: 10_000, retries: 2, batch: { size: 10, flushMs: 1000 } },
  ]);
  const commented = '{"hooks": {"j": {"event": "SessionEnd", "matcher": null, "command": "x",}} // note\n}';
  expect(parseJsonHooks(commented).userHooks).toMatchObject([
    { name: 'j', triggers: ['session_end'], timeoutMs: 10_000 },
  ]);
});

test.each([
  [
    '[[hooks]]\nname = "b"\ntrigger = "pre_tol"\nscript = "x"',
    /hook 'b': trigger 'pre_tol' is unknown. Did you mean pre_tool\? Choose from: .*post_turn/,
  ],
  [
    '[[hooks]]\nname = "b"\ntrigger = "error"\nscript = "x"\ntimeout = 3',
    /hook 'b': the key 'timeout' is unknown. Did you mean timeout_secs\? Choose from: name/,
  ],
  ['[[hooks]]\nname = "b"\ntrigger = "error"', /hook 'b': script is missing/],
  ['[[hooks]]\nname = "b"\ntrigger = "error"\nscript = "x"\nenabled = "no"', /enabled must be true or false/],
  [`${validEntry.replace('"a"', '"b"')}matcher = "^(Edit|Write)$"`, /matcher must be names or globs/],
  [validEntry, /an earlier hook has this name/],
  [`[[webhook]]\n${webhookEntry}`, /the key 'webhook' is unknown. Did you mean webhooks\?/],
  [`[[webhooks]]\n${webhookEntry.replace('http:', 'file:')}`, /url must be an address/],
  [`[[webhooks]]\n${webhookEntry}headers = { A = "b\\r\\nC: d" }`, /headers.A must be one line/],
])('an invalid entry is reported, and the other entries still load: %#', (invalidEntry, expectedError) => {
  const { userHooks, errors } = parseTomlHooks(validEntry + invalidEntry);
  expect(userHooks.map(({ name }) => name)).toEqual(['a']);
  expect(errors).toEqual([expect.stringMatching(expectedError)]);
  expect(errors[0]).toMatch(/^\/h\/hooks.toml: /);
});

test('a duplicate hook name in a JSON file is an error', () => {
  const formatEntry = (command: string) => `"a": {"event": "pre_tool_use", "command": "${command}"}`;
  expect(parseJsonHooks(`{"hooks": {${formatEntry('first')}, ${formatEntry('second')}}}`)).toMatchObject({
    userHooks: [{ command: 'first' }],
    errors: [expect.stringContaining('an earlier hook has this name')],
  });
});

test('a matcher accepts case-insensitive names and globs, separated by spaces, commas or |', () => {
  const [{ matchesTool }] = parseTomlHooks(`${validEntry}matcher = "edit Grep, mcp__.*|git*"`).userHooks;
  const tools = ['Edit', 'grep', 'mcp__a.b', 'github/create_issue', 'Read', 'NotebookEdit'];
  expect(tools.filter((tool) => matchesTool(tool))).toEqual(tools.slice(0, 4));
});

test('a syntax error is reported with its line number', () => {
  expect(parseTomlHooks(validEntry.replace('name ', 'name\u00a0')).errors).toEqual([
    '/h/hooks.toml: line 2 is not valid TOML: it contains the invisible character U+00A0.',
  ]);
  expect(parseTomlHooks(`${validEntry}token = "secret`).errors[0]).toMatch(
    /^(?!.*secret).*line 5 is not valid TOML: \w/s,
  );
  expect(parseJsonHooks('{\n"hooks": {\n"a" {}}}').errors).toEqual([
    '/hooks.json: line 3 is not valid JSON (ColonExpected).',
  ]);
  expect(parseJsonHooks('{"hooks": {"PreToolUse": []}}').errors[0]).toContain('expected {"hooks": {NAME:');
});

test.each([
  ['', 'ok', ''],
  ['OK\r\n', 'ok', ''],
  ['Use tabs.\nAlways.', 'ok', 'Use tabs.\nAlways.'],
  ['DENY: no\r\n', 'deny', 'no'],
  ['checking\ndeny: no\nok', 'deny', 'no'],
  ['WARN: big', 'warning', 'big'],
  ['modify: {\n"a": 1}', 'modify', '{\n"a": 1}'],
  ['saw\nmodify: {"a": 1}\nok', 'ok', ''],
  ['noise\n{"decision":"block","reason":"no"}', 'deny', 'no'],
  ['{"result": "deny", "message": "a "quote""}', 'deny', '{"result": "deny", "message": "a "quote""}'],
  ['{"hookSpecificOutput":{"additionalContext":"more"}}', 'ok', 'more'],
  ['noise\n{\n  "result": "deny",\n  "message": "no"\n}', 'deny', 'no'],
  ['noise\nmodify: {\n"a": 1}', 'modify', '{\n"a": 1}'],
  ['{}', 'ok', ''],
  ['Answer like this:\n{"verdict": 1}', 'ok', 'Answer like this:\n{"verdict": 1}'],
  ['{"result":"denny"}', 'failed', "invalid result 'denny': expected ok, warning, deny or modify"],
])('the output %j is %s', (output, result, text) => expect(parseHookOutput(output)).toEqual({ result, text }));

test('hooks list, paths and test show the loaded hooks', async () => {
  const environment = createTestEnvironment();
  writeHooks(environment.state, [
    { name: 'guard', trigger: 'pre_tool', run: 'grep -q force && echo deny: no force; true' },
    { name: 'lost', trigger: 'post_tool' },
    { name: 'windows', trigger: 'post_turn', run: 'if true; then\r\necho ok\r\nfi\r' },
  ]);
  writeTextFile(join(environment.project, '.hooks.json'), '{}');
  const { code, stdout, stderr } = await environment.run(['hooks', 'list']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^guard +script +on +pre_tool\nlost +script +broken/);
  expect(stdout).toMatch(/^checkpoint +built-in +off/m);
  expect(stdout).toMatch(/^ {2}pre_tool +1$/m);
  expect(stdout).toContain(`Directories:\n  ${environment.state}/hooks\n  ${environment.project}\n`);
  expect(stderr).toMatch(/\.hooks.json is new or has changed.*\n.*hook 'lost': its script .*lost.sh does not exist/);
  expect((await environment.hcom('hooks', 'paths')).replaceAll(environment.root, '').replace(/ +/g, ' ')).toBe(
    'global absent /home/.hcom/hooks.json\nglobal found /home/.hcom/hooks/hooks.toml\n' +
      'project not trusted /project/.hooks.json\nproject absent /project/.hcom/hooks/hooks.toml\n',
  );

  expect(await environment.hcom('hooks', 'test', 'guard')).toMatch(/^pre_tool: ok in \d+ ms\n$/);
  expect(await environment.hcom('hooks', 'test', 'guard', '--text', 'push --force')).toMatch(
    /deny in \d+ ms: no force/,
  );
  expect(await environment.hcom('hooks', 'test', 'turn-stats')).toContain('1 tool call');
  expect((await environment.run(['hooks', 'test', 'windows'])).stdout).toContain('Windows line endings');
  expect((await environment.run(['hooks', 'test', 'gaurd'])).stderr).toContain('Did you mean guard?');
});
