// Input from other programs.
import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { ShimConnection } from '../../../src/app/daemon/shim-connection.ts';
import { parseInboxLine } from '../../../src/features/file-inboxes/inbox-line.ts';
import { initialCursor, readNextLines } from '../../../src/features/file-inboxes/tail.ts';
import { parseHookOutput } from '../../../src/features/user-hooks/hook-result.ts';
import { parseUserHooks } from '../../../src/features/user-hooks/parse.ts';
import type { FuzzTarget } from '../target.ts';
import { tempDirectory } from './temp-directory.ts';
import { isExpectedError } from './user-input.ts';

const inboxLine = JSON.stringify({
  id: 7,
  content: 'hello',
  type: 'text',
  ttl_hours: '2',
  attachments: ['a.png', { path: 'b.png' }],
  focus: ['x'],
});

export const externalInputTargets: FuzzTarget[] = [
  {
    name: 'shim protocol',
    samples: ['key\0/é\x001\x002\0<stdin\x002\0send\0@a\0A=1\0\0rest'],
    words: ['a\0'],
    async parse(text) {
      const bytes = Buffer.from(`${text}\0\0`);
      const socket = Object.assign(new EventEmitter(), { write() {} });
      const fieldsPromise = new ShimConnection(socket).readFields((fields) => fields.at(-1) === '', Infinity);
      const size = Math.max(1 + (text.length % 7), Math.floor(text.length ** 0.4));
      for (let offset = 0; offset < bytes.length; offset += size)
        await socket.emit('data', bytes.subarray(offset, offset + size));
      await yieldToEventLoop();
      socket.emit('close');
      const sent = bytes.toString().split('\0');
      assert.deepEqual(await fieldsPromise, sent.slice(0, sent.indexOf('') + 1));
    },
  },
  {
    name: 'user hook output',
    samples: [
      'noise\nwarning: careful',
      '{"result":"modify","args":{"a":1}}',
      '{"hookSpecificOutput":{"permissionDecision":"allow"}}',
    ],
    words: ['{\n', 'ok', 'deny:', '{"a":'],
    parse(text) {
      assert.equal(typeof parseHookOutput(text).text, 'string');
      assert.equal(parseHookOutput(`${text}\ndeny: no`).result, 'deny');
    },
  },
  {
    name: 'user hook files',
    samples: [
      '[[hooks]]\nname = "a"\ntrigger = "pre_tool"\npath = "a.sh"\n[[webhooks]]\nname = "w"\ntrigger = "pre_tool"\nurl = "http://localhost/"',
      '{"hooks":{"j":{"event":"session_end","command":"true","timeout":1}}}',
    ],
    words: ['[[hooks]]\n', '"a":{},'],
    parse: (text) =>
      parseUserHooks({ path: join(tempDirectory, text.startsWith('{') ? 'hooks.json' : 'hooks.toml') }, text),
  },
  {
    name: 'file inbox line',
    samples: [inboxLine],
    words: ['"a",', '{"a":', '[', '"k":1,'],
    parse: (text) => parseInboxLine(Buffer.from(text)),
    isExpectedError,
  },
  {
    name: 'file inbox',
    samples: [`${inboxLine}\r\n\n${inboxLine}\n{"id"`],
    parse(text) {
      const path = join(tempDirectory, 'inbox.jsonl');
      writeFileSync(path, text);
      const lines = [];
      for (let chunk = { cursor: initialCursor, hasMore: true }; chunk.hasMore; ) {
        chunk = readNextLines(path, chunk.cursor);
        lines.push(...chunk.lines.map(({ bytes }) => bytes.toString()));
      }
      assert.equal(
        lines.join(''),
        Buffer.from(text)
          .toString()
          .replace(/[\r\n]/g, ''),
      );
    },
  },
];
