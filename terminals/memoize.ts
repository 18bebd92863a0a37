import type { TerminalContext } from './types.ts';

/** Memoizes `compute` per `TerminalContext` and arguments, because most terminal queries spawn a process. */
export function memoizePerContext<Args extends string[], Result>(
  compute: (terminalContext: TerminalContext, ...args: Args) => Result,
): typeof compute {
  const caches = new WeakMap<TerminalContext, Map<string, Result>>();
  return (terminalContext, ...args) => {
    const cache = caches.get(terminalContext) ?? new Map<string, Result>();
    const key = args.join('\0');
    caches.set(terminalContext, cache);
    if (!cache.has(key)) cache.set(key, compute(terminalContext, ...args));
    return cache.get(key) as Result;
  };
}
