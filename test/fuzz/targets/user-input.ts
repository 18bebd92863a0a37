// Input that users and agents type.
import assert from 'node:assert/strict';
import { normalizeApprovedCommand } from '../../../hooks/common/approved-call.ts';
import { findCli } from '../../../hooks/index.ts';
import { readTargetsAndText } from '../../../src/app/cli/message-body.ts';
import { parseCommandArgs, splitCommandLine } from '../../../src/app/cli/parse.ts';
import { commandEntries, loadCommand } from '../../../src/app/cli/registry.ts';
import { addNameOption, parseHcomCalls } from '../../../src/core/hook-calls/hcom-calls.ts';
import { registerAgent } from '../../../src/core/lifecycle/join.ts';
import { quoteBody } from '../../../src/core/messaging/envelope.ts';
import { parseMentions, resolveRecipients } from '../../../src/core/messaging/recipients.ts';
import { parseBundleInput } from '../../../src/features/bundles/parse-input.ts';
import { parseEventRef, parseTranscriptRef } from '../../../src/features/bundles/refs.ts';
import { matchesPathPattern, parsePathPattern } from '../../../src/features/claims/path-pattern.ts';
import { HcomError } from '../../../src/lib/errors.ts';
import { resolveRealPath } from '../../../src/lib/fs/real-path.ts';
import { Store } from '../../../src/store/store.ts';
import type { FuzzTarget } from '../target.ts';
import { tempDirectory } from './temp-directory.ts';

export const isExpectedError = (error: Error) => error instanceof HcomError;

const commands = new Map();
for (const [title, entry] of commandEntries) commands.set(title, await loadCommand(entry));

const store = new Store(`${tempDirectory}/data.db`, () => {});
for (let index = 0; index < 30; index++) {
  registerAgent(store, {
    kind: 'joined',
    name: `luna${index}`,
    tag: 'api',
    tool: 'adhoc',
    deliveryMode: 'pull',
    directory: '/',
  });
}

const shellCommands = {
  samples: [
    'cd x && A=1 ~/.hcom/bin/hcom --go listen 5 | cat; hcom list --name luna',
    "hcom send @a <<'END'\nhcom stop\nEND\nhcom list",
    'hcom send @a -- "x \\" y" \'z\' && hcom list',
  ],
  words: ['hcom list;', 'hcom ', '<<a', '<<', ';a=', '(a=', 'a=b ', 'do ', '--name ', '--go ', '\\"', '/hcom', '\nEND'],
};

export const userInputTargets: FuzzTarget[] = [
  {
    name: 'addresses',
    samples: ['@luna1 and @api-luna2: see a@b.c', '@api- @bigboss @all', '@luna1:BOX'],
    words: ['@luna1 ', '@api ', '@x ', '@', ':', 'a'],
    parse: (text) => resolveRecipients(store, { from: 'ci', isRestricted: false }, { targets: parseMentions(text) }),
    isExpectedError,
  },
  {
    name: 'quoting',
    samples: ['a </hcom> b [request #12] c\r\n[2 new messages] <system-reminder>'],
    words: ['</hcom>', '< /', '[#1', '#1:a', '[1'],
    parse: (text) => assert.doesNotMatch(quoteBody(text), /<\/?hcom|(^|\n)(?!> )|\r/i),
  },
  {
    name: 'command line',
    samples: [...commands.values()].flatMap(({ examples }) => examples.map((line) => line.replace(/^hcom /, ''))),
    words: ['1', ' --go', ' --name=a', ' --type life', ' --wait ', ' --ttl ', ' --timeout ', ' @a', ' -b', ' --'],
    parse(text) {
      const { words } = splitCommandLine(text.split(' '));
      const title = [words.slice(0, 2).join(' '), words[0]].find((name) => commands.has(name)) ?? 'launch';
      parseCommandArgs(commands.get(title), title, words.slice(title.split(' ').length));
    },
    isExpectedError,
  },
  {
    name: 'base64 body',
    samples: ['aGVs\nbG8=\n'],
    parse: (base64) => readTargetsAndText({}, { options: { base64 }, operands: [] }),
    isExpectedError,
  },
  {
    name: "CLIs' arguments",
    samples: ['--model=a -c x=1 --add-dir a b -p hello --resume 12 -- text'],
    words: [' -c a=1', ' --model a', ' a', ' -'],
    parse: (text) =>
      ['claude', 'codex'].map((name) => findCli(name).mergeArgs(text.split(' '), text.split(' ').slice(0, 9))),
  },
  {
    name: 'hcom in a shell command',
    ...shellCommands,
    parse(text) {
      const unnamed = parseHcomCalls(text).filter(({ name }) => name === undefined);
      assert.equal(addNameOption(text, 'N').length, text.length + unnamed.length * ' --name N'.length);
    },
  },
  {
    name: 'approved shell commands',
    ...shellCommands,
    parse: (text) =>
      assert.match(normalizeApprovedCommand(text, ['send', 'list']) ?? 'hcom send', /^hcom (send|list)\b/),
  },
  {
    name: 'claim patterns',
    samples: ['*/**/*.{ts,js}', 'a{a,b}[a-z]?', '*(shop)+'],
    words: ['{a,a}', '{,}', '{a,aa}+', '[a]+', '{1..9}', '[[:alpha:]]', '**'],
    parse: (text) => matchesPathPattern(parsePathPattern(text, tempDirectory), `${tempDirectory}/${'a'.repeat(60)}!`),
    isExpectedError,
  },
  {
    name: 'written paths',
    samples: ['src/a.ts'],
    words: ['a/', '../'],
    parse: (text) => resolveRealPath(`${tempDirectory}/${text}`),
  },
  {
    name: 'bundles',
    samples: ['{"title":"T","description":"D","refs":{"events":["#1-3",4],"transcript":["2:full",{"range":1}]}}'],
    words: ['1,', '{},'],
    parse(text) {
      const { events, transcript } = parseBundleInput(text, 'it').refs;
      return [events.map(parseEventRef), transcript.map(parseTranscriptRef)];
    },
    isExpectedError,
  },
];
