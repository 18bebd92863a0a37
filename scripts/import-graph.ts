import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';

export interface Import {
  /** The importing file, relative to the repository root. */
  readonly importer: string;
  readonly line: number;
  /** A file relative to the repository root, or a package specifier such as `zod` or `node:fs`. */
  readonly target: string;
  readonly isPackage: boolean;
}

/**
 * Matches `import`, `import type` and `export … from` statements, `import()` as an expression or a type, and
 * `require()`. esbuild's metafile omits type-only imports.
 */
const importPattern =
  /(?:^(?:import|export)\b[^;'"`=()]*?\bfrom\s*|^import\s*|\b(?:import|require)\(\s*)['"`]([^'"`\n]+)['"`]/gm;

/** Returns the imports of the TypeScript files under `directories`, which are relative to `root`. */
export function readImports(root: string, directories: readonly string[]): Import[] {
  return directories.flatMap((directory) =>
    readdirSync(join(root, directory), { recursive: true, encoding: 'utf8' })
      .filter((file) => /\.[cm]?tsx?$/.test(file))
      .sort()
      .flatMap((file) => parseImports(posix.join(directory, file), readFileSync(join(root, directory, file), 'utf8'))),
  );
}

export function parseImports(importer: string, source: string): Import[] {
  // Comment lines are emptied, not removed, to keep the line numbers.
  const code = source.replace(/^[ \t]*(?:\/\/|\/\*|\*).*$/gm, '');
  return [...code.matchAll(importPattern)].map(({ 1: specifier = '', index }) => {
    const isPackage = !specifier.startsWith('.');
    const target = isPackage ? specifier : posix.join(posix.dirname(importer), specifier);
    return { importer, line: code.slice(0, index).split('\n').length, target, isPackage };
  });
}

/**
 * Finds cycles among the entries of each directory, where a subdirectory counts as one node. Returns each cycle as one
 * import for each of its edges.
 */
export function findCycles(imports: readonly Import[]): Import[][] {
  const edges = new Map<string, Map<string, Import>>();
  for (const fileImport of imports.filter(({ isPackage }) => !isPackage)) {
    const [from, to] = getSiblingEntries(fileImport);
    const outgoing = edges.get(from) ?? new Map<string, Import>();
    if (!outgoing.has(to)) edges.set(from, outgoing.set(to, fileImport));
  }
  const cycles: Import[][] = [];
  const reportedEntries = new Set<string>();
  for (const entry of edges.keys()) {
    const cycle = reportedEntries.has(entry) ? undefined : findShortestCycle(edges, entry);
    if (!cycle) continue;
    cycles.push(cycle);
    for (const edge of cycle) reportedEntries.add(getSiblingEntries(edge)[0]);
  }
  return cycles;
}

/** Returns the entries of the deepest common directory that contain `importer` and `target`. */
export function getSiblingEntries({ importer, target }: Import): [string, string] {
  const [from, to] = [importer.split('/'), target.split('/')];
  const depth = from.findIndex((segment, index) => segment !== to[index]) + 1 || from.length;
  return [from.slice(0, depth).join('/'), to.slice(0, depth).join('/')];
}

function findShortestCycle(edges: Map<string, Map<string, Import>>, start: string): Import[] | undefined {
  // Breadth-first search: iteration over a Map includes the entries added during it.
  const paths = new Map<string, Import[]>([[start, []]]);
  for (const [entry, path] of paths) {
    for (const [next, edge] of edges.get(entry) ?? []) {
      if (next === start) return [...path, edge];
      if (!paths.has(next)) paths.set(next, [...path, edge]);
    }
  }
  return undefined;
}
