import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TestEnvironment } from '../support/test-environment.ts';
import { saveRows } from './opencode/database.ts';

/** Writes the recorded transcript of `cli` in its native format, repeated to at least `megabytes`. */
export function writeScaledTranscript(environment: TestEnvironment, cli: string, megabytes: number) {
  const fixtures = join(import.meta.dirname, cli, 'fixtures');
  const file = readdirSync(fixtures, { recursive: true })
    .sort()
    .find((name) => /(transcript|rollout-.*)\.jsonl$/.test(name));
  const text = readFileSync(join(fixtures, file), 'utf8');
  const copies = Array.from({ length: Math.max(Math.ceil((megabytes * 1e6) / text.length), 1) }, (_, copy) =>
    // In a database, each row needs a unique id and timestamp.
    text
      .replace(/"(msg|prt)_/g, `$&${String(copy).padStart(6, '0')}`)
      .replace(/(?<="time_created":)\d+/g, (time) => `${Number(time) + copy * 1e6}`),
  ).join('');
  const path = join(environment.createDirectory('transcripts'), cli);
  if (copies.startsWith('{"table"')) saveRows(path, copies.split('\n'));
  else writeFileSync(path, copies);
  return { path, conversationId: 'recorded' };
}
