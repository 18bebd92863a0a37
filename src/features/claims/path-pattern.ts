import { existsSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import { HcomError } from '../../lib/errors.ts';
import { isPathWithin, maxPathLength, resolveRealPath } from '../../lib/fs/real-path.ts';
import type { PathPattern } from '../../store/claims.ts';

/** A glob compiles to a regular expression, whose worst-case matching time multiplies with each wildcard. */
const maxWildcards = 4;
const maxBraceExpansions = 256;
const maxDepth = 100;
const maxNameLength = 255;
const globOptions = { dot: true, noextglob: true, nonegate: true };

const maxCachedGlobs = 4000;

// Cached because every edit and every new claim is compared with every active claim.
const formattedPatterns = new WeakMap<PathPattern, string>();
const matchers = new Map<string, GlobMatcher>();

interface GlobMatcher {
  /** A substring of every match. Searching for it is much cheaper than compiling `regExp`. */
  readonly requiredLiteral: string;
  regExp?: RegExp;
}

/** Resolves a path or glob against `cwd`. The name of an existing file is never treated as a glob. */
export function parsePathPattern(input: string, cwd: string): PathPattern {
  if (input === '' || input.length > maxPathLength || (input.match(/\*+/g)?.length ?? 0) > maxWildcards) {
    throw new HcomError(`a path or glob takes 1 to ${maxPathLength} characters, and up to ${maxWildcards} * or **.`);
  }
  const parts = input.split('/');
  const isGlob = (part: string, index: number): boolean =>
    /[*?[{]/.test(part) && !existsSync(resolve(cwd, parts.slice(0, index + 1).join('/')));
  const firstGlobIndex = parts.findIndex(isGlob);
  if (firstGlobIndex < 0) return { base: resolveRealPath(resolve(cwd, input)), glob: '' };
  const base = resolve(cwd, [...parts.slice(0, firstGlobIndex), '.'].join('/'));
  const glob = parts.slice(firstGlobIndex).filter(Boolean).join('/');
  if (countBraceExpansions(glob) <= maxBraceExpansions) return { base: resolveRealPath(base), glob };
  throw new HcomError(
    `a glob takes up to ${maxWildcards} {…}, which make up to ${maxBraceExpansions} choices. Give several globs.`,
  );
}

/** Whether the real path `path` matches `pattern`. A matching directory includes everything under it. */
export function matchesPathPattern(pattern: PathPattern, path: string): boolean {
  const { base, glob } = pattern;
  if (!isPathWithin(path, base)) return false;
  if (glob === '') return true;
  const matcher = getMatcher(glob);
  const start = base === sep ? base.length : base.length + 1;
  if (path.length <= start || !path.includes(matcher.requiredLiteral, start)) return false;
  matcher.regExp ??= compileGlob(glob);
  const relativePath = path.slice(start);
  return (
    isPathWithin(path, formatPathPattern(pattern)) || (isMatchable(relativePath) && matcher.regExp.test(relativePath))
  );
}

/** Whether one pattern contains the other. Partial overlap of two globs is not detected; there the older claim wins. */
export function hasPatternOverlap(first: PathPattern, second: PathPattern): boolean {
  return matchesPathPattern(first, formatPathPattern(second)) || matchesPathPattern(second, formatPathPattern(first));
}

export function formatPathPattern(pattern: PathPattern): string {
  const cached = formattedPatterns.get(pattern);
  if (cached) return cached;
  const text = join(pattern.base, pattern.glob);
  formattedPatterns.set(pattern, text);
  return text;
}

/**
 * No file system allows a longer name, and on a longer or deeper path four wildcards could block the daemon for hours.
 */
function isMatchable(path: string): boolean {
  const names = path.split(sep);
  return names.length <= maxDepth && names.every((name) => name.length <= maxNameLength);
}

function getMatcher(glob: string): GlobMatcher {
  const cached = matchers.get(glob);
  if (cached) return cached;
  if (matchers.size >= maxCachedGlobs) matchers.clear();
  // Text within brackets or braces, or after a backslash, may not be literal.
  const literals = glob.replace(/[[{\\].*[\]}]|[[{\\].*/gs, '*').match(/\w[\w.-]*/g) ?? [];
  const matcher = {
    requiredLiteral: literals.reduce(
      (longest, candidate) => (candidate.length > longest.length ? candidate : longest),
      '',
    ),
  };
  matchers.set(glob, matcher);
  return matcher;
}

function compileGlob(glob: string): RegExp {
  // picomatch would treat these as regular expression syntax, but they are common in directory names.
  const pattern = glob.replace(/[()|+]/g, '\\$&');
  const sources = [pattern, `${pattern}/**`].map((candidate) => picomatch.makeRe(candidate, globOptions).source);
  return new RegExp(sources.join('|'));
}

/** The number of strings that the braces of `glob` expand to. */
function countBraceExpansions(glob: string): number {
  const groups = glob.split('{').slice(1);
  return groups.length > maxWildcards
    ? Infinity
    : groups.reduce((product, group) => product * group.split(',').length, 1);
}
