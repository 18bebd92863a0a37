import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../support/test-environment.ts';

test.for([
  { tables: 'agents', writer: 'store/agent-writes.ts' },
  { tables: 'deliveries|leases', writer: 'store/delivery-transitions.ts' },
])('only $writer has SQL that changes $tables', ({ tables, writer }) => {
  const statement = new RegExp(String.raw`(INTO|UPDATE( OR \w+)?|DELETE FROM) (${tables})\b`);
  const sourceRoot = join(packageRoot, 'src');
  const files = readdirSync(sourceRoot, { recursive: true, encoding: 'utf8' }).filter(
    (path) => /\.tsx?$/.test(path) && !path.includes('migrations/'),
  );
  expect(files.filter((path) => statement.test(readFileSync(join(sourceRoot, path), 'utf8')))).toEqual([writer]);
});
