import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parseImports } from '../../scripts/import-graph.ts';
import { findViolations } from '../../scripts/import-rules.ts';

/** Each edge is `IMPORTER -> TARGET`. A target with a file extension is a file, and any other is a package. */
function checkEdges(edges: string[], restrictions?) {
  const imports = edges.flatMap((edge) => {
    const [importer, target] = edge.split(' -> ');
    const specifier = posix.extname(target) ? `./${posix.relative(posix.dirname(importer), target)}` : target;
    return parseImports(importer, `import { value } from '${specifier}';`);
  });
  return findViolations(imports, restrictions);
}

test.for([
  "import { value } from '../app/a.ts';",
  "import type { Value } from '../app/a.ts';",
  "import {\n  type Value,\n  from,\n} from '../app/a.ts';",
  "import * as all from '../app/a.ts';",
  "import '../app/a.ts';",
  "export * from '../app/a.ts';",
  "export type { Value } from '../app/a.ts';",
  "const load = () => import('../app/a.ts');",
  "const load = () =>\timport(\n  '../app/a.ts'\n);",
  "type Module = typeof import('../app/a.ts');",
  "const loaded = require('../app/a.ts');",
])('parses %j', (statement) => {
  const source = `// import('./commented.ts')\nexport const from = 'text';\n${statement}\n`;
  expect(parseImports('src/lib/b.ts', source)).toEqual([
    { importer: 'src/lib/b.ts', line: 3, target: 'src/app/a.ts', isPackage: false },
  ]);
});

test('accepts imports that point down', () => {
  const edges = [
    'src/app/cli/a.ts -> src/features/relay/a.ts',
    'src/features/relay/a.ts -> src/features/relay/wire/a.ts',
    'src/features/relay/a.ts -> src/core/launch/a.ts',
    'src/core/launch/a.ts -> src/core/runtime/a.ts',
    'src/core/runtime/a.ts -> src/store/a.ts',
    'src/core/runtime/a.ts -> package.json',
    'src/store/a.ts -> better-sqlite3',
    'src/store/a.ts -> hooks/index.ts',
    'src/store/a.ts -> src/lib/a.ts',
    'hooks/index.ts -> hooks/claude/a.ts',
    'hooks/claude/a.ts -> src/lib/a.ts',
    'src/lib/process/a.ts -> node:child_process',
  ];
  expect(checkEdges(edges)).toEqual([]);
});

test.for([
  ['src/features/relay/a.ts -> src/app/a.ts', 'src/features is a lower layer than src/app'],
  ['src/core/wake/a.ts -> src/features/relay/a.ts', 'src/core is a lower layer than src/features'],
  ['src/store/a.ts -> src/core/runtime/a.ts', 'src/store is a lower layer than src/core'],
  ['src/lib/a.ts -> src/store/a.ts', 'src/lib is a lower layer than src/store'],
  ['src/other/a.ts -> src/lib/a.ts', 'src/other is not a layer'],
  ['src/core/runtime/a.ts -> src/core/agents/a.ts', 'src/core/runtime is a lower layer than src/core/agents'],
  ['src/core/hook-calls/a.ts -> src/core/launch/a.ts', 'src/core/hook-calls is a lower layer than src/core/launch'],
  ['src/app/a.ts -> src/core/other/a.ts', 'src/core/other is not a layer'],
  ['src/features/relay/a.ts -> src/features/claims/a.ts', 'a feature imports no other feature'],
  ['hooks/claude/a.ts -> src/store/a.ts', 'hooks/ imports only packages, its own files and src/lib/'],
  ['hooks/claude/a.ts -> terminals/index.ts', 'hooks/ imports only packages, its own files and src/lib/'],
  ['terminals/a.ts -> hooks/index.ts', 'terminals/ imports only packages, its own files and src/lib/'],
  ['src/lib/a.ts -> terminals/index.ts', 'src/lib/ imports no other directory of the project'],
  ['src/app/a.ts -> hooks/claude/index.ts', 'src/ imports hooks/ only through hooks/index.ts'],
  ['src/app/a.ts -> terminals/a.ts', 'src/ imports terminals/ only through terminals/index.ts'],
  ['src/app/a.ts -> test/support/a.ts', 'src/ imports only from src, hooks, terminals'],
  ['src/core/wake/a.ts -> src/store/agent-writes.ts', 'only src/core/agents/transitions.ts may import'],
  ['src/app/a.ts -> better-sqlite3', 'only src/store/, hooks/opencode/transcripts.ts may import better-sqlite3'],
  [
    'hooks/a.ts -> better-sqlite3/lib/database',
    'only src/store/, hooks/opencode/transcripts.ts may import better-sqlite3',
  ],
])('reports %s', ([edge, rule]) => {
  expect(checkEdges([edge])).toEqual([expect.stringContaining(`${edge.replace(' -> ', ':1 imports ')}: ${rule}`)]);
});

test('only the listed files may import a restricted package or file', () => {
  const restrictions = { 'node:child_process': ['src/lib/run.ts'], 'src/store/agents.ts': ['src/core/agents/a.ts'] };
  const edges = [
    'src/lib/run.ts -> node:child_process',
    'src/lib/a.ts -> node:child_process',
    'src/lib/b.ts -> child_process',
    'src/core/agents/a.ts -> src/store/agents.ts',
    'src/core/agents/b.ts -> src/store/agents.ts',
  ];
  expect(checkEdges(edges, restrictions)).toEqual([
    'src/lib/a.ts:1 imports node:child_process: only src/lib/run.ts may import node:child_process',
    'src/lib/b.ts:1 imports child_process: only src/lib/run.ts may import node:child_process',
    'src/core/agents/b.ts:1 imports src/store/agents.ts: only src/core/agents/a.ts may import src/store/agents.ts',
  ]);
});

test.for([
  ['hooks/a.ts -> hooks/b.ts -> hooks/a.ts', ['hooks/a.ts -> hooks/b.ts', 'hooks/b.ts -> hooks/a.ts']],
  ['hooks/a.ts -> hooks/x -> hooks/a.ts', ['hooks/a.ts -> hooks/x/b.ts', 'hooks/x/c.ts -> hooks/a.ts']],
  [
    'src/app/x -> src/app/y -> src/app/z -> src/app/x',
    ['src/app/x/a.ts -> src/app/y/a.ts', 'src/app/y/b.ts -> src/app/z/a.ts', 'src/app/z/b.ts -> src/app/x/w/b.ts'],
  ],
] as [string, string[]][])('reports the cycle %s once, with its imports', ([cycle, edges]) => {
  const imports = edges.map((edge) => edge.replace(' -> ', ':1 imports '));
  expect(checkEdges(edges)).toEqual([[`import cycle: ${cycle}`, ...imports].join('\n  ')]);
});

test('the script exits with 1 only if the tree has a violation', () => {
  const root = mkdtempSync(join(tmpdir(), 'hcom-imports-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const directory of ['src/lib', 'hooks', 'terminals']) mkdirSync(join(root, directory), { recursive: true });
  const script = join(import.meta.dirname, '../../scripts/check-imports.ts');
  const runScript = () => spawnSync(process.execPath, ['--import', 'tsx', script, root], { encoding: 'utf8' });

  writeFileSync(join(root, 'src/lib/a.tsx'), "import 'node:fs';\n");
  expect(runScript()).toMatchObject({ status: 0, stderr: '' });
  writeFileSync(join(root, 'src/lib/a.tsx'), "import 'node:fs';\nimport '../store/a.ts';\n");
  expect(runScript()).toMatchObject({
    status: 1,
    stderr: 'src/lib/a.tsx:2 imports src/store/a.ts: src/lib is a lower layer than src/store\n',
  });
});
