import { findCycles, getSiblingEntries, type Import } from './import-graph.ts';

/** The directories of `src/`, lowest first. Each may import those before it. */
const layers = ['lib', 'store', 'core', 'features', 'app'];

/** The directories of `src/core/`, lowest first. Each may import those before it. */
const coreLayers = [
  'runtime',
  'agents',
  'messaging',
  'lifecycle',
  'events',
  'transcripts',
  'wake',
  'hook-calls',
  'launch',
];

const adapterDirectories = ['hooks', 'terminals'];

export const checkedDirectories = ['src', ...adapterDirectories];

/**
 * Maps a package or a file to the only files that may import it. A path that ends in `/` stands for all files in that
 * directory, and a package includes its subpaths.
 */
export type RestrictedModules = Readonly<Record<string, readonly string[]>>;

const restrictedModules: RestrictedModules = {
  'src/store/agent-writes.ts': ['src/core/agents/transitions.ts'],
  // OpenCode stores its transcripts in a SQLite database of its own.
  'better-sqlite3': ['src/store/', 'hooks/opencode/transcripts.ts'],
  // Outside src/lib/process/, only for a process that is started and not waited for.
  'node:child_process': [
    'src/lib/process/',
    'src/app/daemon/watchdog.ts',
    'src/core/events/sql/pool.ts',
    'src/core/launch/print/launch-print-mode.ts',
    'src/core/runtime/start-daemon.ts',
    'terminals/plain.ts',
  ],
  execa: ['src/lib/process/execa.ts', 'src/app/demo/'],
};

/** Each takes the path segments of an importer and its target, and returns the rule that the import violates, if any. */
const directoryRules: readonly ((from: string[], to: string[]) => string | undefined)[] = [
  (from, to) => checkOrder('src', layers, from, to),
  (from, to) => checkOrder('src/core', coreLayers, from, to),
  (from, to) =>
    isInside(from, 'src/features') && isInside(to, 'src/features') && from[2] !== to[2]
      ? 'a feature imports no other feature'
      : undefined,
  ([directory = ''], to) =>
    adapterDirectories.includes(directory) && to[0] !== directory && !isInside(to, 'src/lib')
      ? `${directory}/ imports only packages, its own files and src/lib/`
      : undefined,
  (from, to) =>
    isInside(from, 'src/lib') && to[0] !== 'src' && to.length > 1
      ? 'src/lib/ imports no other directory of the project'
      : undefined,
  (from, [directory = '', ...rest]) =>
    from[0] === 'src' && adapterDirectories.includes(directory) && rest.join('/') !== 'index.ts'
      ? `src/ imports ${directory}/ only through ${directory}/index.ts`
      : undefined,
  (from, to) =>
    from[0] === 'src' && to.length > 1 && !checkedDirectories.includes(to[0] ?? '')
      ? `src/ imports only from ${checkedDirectories.join(', ')}`
      : undefined,
];

/** Returns one message for each import that violates a rule, and one for each cycle among the other imports. */
export function findViolations(imports: readonly Import[], restrictions = restrictedModules): string[] {
  const violations: string[] = [];
  const validImports: Import[] = [];
  for (const checkedImport of imports) {
    const { importer, target, isPackage } = checkedImport;
    const rules = isPackage ? [] : directoryRules.map((check) => check(importer.split('/'), target.split('/')));
    const violatedRule = [...rules, checkRestriction(checkedImport, restrictions)].find(Boolean);
    if (violatedRule) violations.push(`${formatImport(checkedImport)}: ${violatedRule}`);
    else validImports.push(checkedImport);
  }
  // src/lib/ lies below hooks/ and terminals/, and the rest of src/ above them, so their imports of it form no cycle.
  const cycleCandidates = validImports.filter(
    ({ importer, target }) => matchesPath(importer, 'src/') || !matchesPath(target, 'src/lib/'),
  );
  return [...violations, ...findCycles(cycleCandidates).map(formatCycle)];
}

function checkOrder(directory: string, order: readonly string[], from: string[], to: string[]): string | undefined {
  const depth = directory.split('/').length;
  const entries = [from, to].filter((path) => isInside(path, directory)).map((path) => path[depth] ?? '');
  const unlistedEntry = entries.find((entry) => !order.includes(entry));
  if (unlistedEntry) return `${directory}/${unlistedEntry} is not a layer; expected one of ${order.join(', ')}`;
  const [fromEntry = '', toEntry = ''] = entries;
  return order.indexOf(toEntry) > order.indexOf(fromEntry)
    ? `${directory}/${fromEntry} is a lower layer than ${directory}/${toEntry}`
    : undefined;
}

function checkRestriction({ importer, target }: Import, restrictions: RestrictedModules): string | undefined {
  const restriction = Object.entries(restrictions).find(
    ([module, importers]) =>
      // Node also resolves a built-in module without its `node:` prefix.
      [target, `node:${target}`].some((name) => matchesPath(name, module)) &&
      !importers.some((path) => matchesPath(importer, path)),
  );
  return restriction && `only ${restriction[1].join(', ')} may import ${restriction[0]}`;
}

function matchesPath(path: string, pattern: string): boolean {
  return path === pattern || path.startsWith(pattern.replace(/\/?$/, '/'));
}

function isInside(segments: string[], directory: string): boolean {
  return segments.join('/').startsWith(`${directory}/`);
}

function formatImport({ importer, line, target }: Import): string {
  return `${importer}:${line} imports ${target}`;
}

function formatCycle(cycle: readonly Import[]): string {
  const entries = cycle.map((edge) => getSiblingEntries(edge)[0]);
  return [`import cycle: ${[...entries, entries[0]].join(' -> ')}`, ...cycle.map(formatImport)].join('\n  ');
}
