// The agent CLIs' screens, hook payloads, transcripts and print streams.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type AgentCli, agentClis, createGenericCli, type HookEvent } from '../../../hooks/index.ts';
import { normalizeScreenRows, splitIntoChunks } from '../../../terminals/text.ts';
import { saveRows } from '../../hooks/opencode/database.ts';
import type { FuzzTarget } from '../target.ts';
import { tempDirectory } from './temp-directory.ts';

const generic = createGenericCli({ name: 'generic', executable: 'cat' });
const width = 200;
const screenWords = [
  ...[
    'Do you want to ',
    '? ',
    '1. Yes',
    "You've hit your ",
    'out of ',
    'esc ',
    'Allow execution of ',
    'token ',
    '(y/n',
  ],
  ...['─', '─\n', '❯\u00a0', '› ', '• (1h ', '∷ ', '\x1b[2m', '\x1b[38;2;', '\x1b]', 'a@b '],
];
const framings = ['<system-reminder>hcom: ', '<system_reminder>\\n<hcom', '\\"tool-hint\\"><hcom', '\\n\\n&lt;hcom'];
const wakeFrame = '<task-notification><summary>hcom: new mail</summary><system-reminder>hcom: a</system-reminder>';

export const cliTargets: FuzzTarget[] = [
  ...agentClis
    .filter(({ hooks }) => hooks)
    .flatMap((cli) => [
      createScreenTarget(cli),
      createPayloadTarget(cli),
      createTranscriptTarget(cli),
      createStreamTarget(cli),
    ]),
  {
    ...createScreenTarget(generic),
    samples: [
      '$ ls\nPassword: \n1) a\n2) b\nGo on? [y/N]\n(venv) me@host:~$ ',
      ...readFixtures('gemini', 'screens', '.ansi'),
    ],
  },
].filter(({ samples }) => samples.length > 0);

function createScreenTarget(cli: AgentCli): FuzzTarget {
  return {
    name: `${cli.name} screen`,
    samples: readFixtures(cli.name, 'screens', '.ansi'),
    words: screenWords,
    parse(text) {
      const lines = text.split('\n').flatMap((line) => (line.length > 5 * width ? splitIntoChunks(line, width) : line));
      const rows = normalizeScreenRows(lines, lines.length, 0);
      const cursors = [undefined, { row: rows.length - 3, column: 2, isVisible: true }];
      const parsedScreen = cli.parseScreen({ rows, width, cursor: cursors[text.length % 2], title: lines[0] });
      if (parsedScreen.view === 'prompt') assert.ok(!parsedScreen.draft.includes('\x1b'));
    },
  };
}

function createPayloadTarget(cli: AgentCli): FuzzTarget {
  const wake = JSON.stringify({ hook_event_name: 'UserPromptSubmit', session_id: 's', prompt: wakeFrame });
  const lines = readFixtures(cli.name, '', 'hooks.jsonl').flatMap((text) => text.trim().split('\n'));
  const parsePayload = (text: string) =>
    cli.hooks.parse(JSON.parse(text), { HOOK_FRONT: '/bin/hcom', HOOK_APPROVED: 'send' });
  const isExpectedError = (error: Error) => error instanceof SyntaxError || error.message.startsWith('expected ');
  return {
    name: `${cli.name} hook payloads`,
    samples: [...readFixtures(cli.name, 'hooks', '.json'), ...lines, ...(cli.name === 'claude' ? [wake] : [])],
    words: [...framings, '\\n*** Add File: a', '\\n', 'a/', ' '],
    parse(text) {
      const event = parsePayload(text);
      if (event) assertWellFormed(event);
      const { stdout } = event ? cli.hooks.reply(event, { context: 'mail' }, tempDirectory) : {};
      if (stdout && event.kind !== 'compact-start') JSON.parse(stdout);
    },
    isExpectedError,
  };
}

/** Asserts the field types that the core uses without validation. */
function assertWellFormed(event: HookEvent) {
  assert.equal(typeof event.contextLimit, 'number');
  if (event.kind === 'prompt') assert.equal(typeof event.text, 'string');
  const calls = event.kind === 'tool-end' ? event.results.map(({ call }) => call) : 'call' in event ? [event.call] : [];
  for (const { name, command = '', writes } of calls) {
    assert.ok([name, command, ...writes].every((text) => typeof text === 'string'));
  }
}

function createTranscriptTarget(cli: AgentCli): FuzzTarget {
  return {
    name: `${cli.name} transcript`,
    samples: [...readFixtures(cli.name, 'config', '.jsonl'), ...readFixtures(cli.name, '', 'transcript.jsonl')],
    words: [...framings, '\\n', '{}\n'],
    async parse(text) {
      // One path per CLI, because a run that timed out continues while the next target runs.
      const source = { conversationId: 'recorded', path: join(tempDirectory, `${cli.name}-transcript`) };
      if (['opencode', 'kilo'].includes(cli.name)) saveRows(source.path, text.split('\n'));
      else writeFileSync(source.path, text);
      const transcripts = await cli.loadTranscripts();
      let count = 0;
      for await (const { position, user } of transcripts.readExchanges(source, { from: 1, to: 20 })) {
        assert.deepEqual([position, typeof user], [++count, 'string']);
      }
      assert.equal(typeof (await transcripts.readUsage(source)).inputTokens, 'number');
      await transcripts.readSummary?.(source);
    },
  };
}

function createStreamTarget(cli: AgentCli): FuzzTarget {
  return {
    name: `${cli.name} print stream`,
    samples: readFixtures(cli.name, 'print', ''),
    parse: (text) => text.split('\n').map(cli.print.createReader(tempDirectory)),
  };
}

function readFixtures(cli: string, subdirectory: string, suffix: string) {
  const directory = join(import.meta.dirname, '../../hooks', cli, 'fixtures', subdirectory);
  const names = existsSync(directory) ? readdirSync(directory, { recursive: true }).sort() : [];
  return names.filter((name) => name.endsWith(suffix)).map((name) => readFileSync(join(directory, name), 'utf8'));
}
