// Registers a command hook for each of a CLI's events.
import { join } from 'node:path';
import { writeFileIfChanged } from './files.ts';
import type { HookTable } from './hook-table.ts';

/** By native event name, the entry for that event's hook list. */
export type HookEntries = Readonly<Record<string, object>>;

/** `getHookSettings` returns the `command` and any other settings of an event's hook. */
export function buildCommandHooks(table: HookTable, getHookSettings: (event: string) => object): HookEntries {
  return Object.fromEntries(
    Object.keys(table).map((event) => [event, { hooks: [{ type: 'command', ...getHookSettings(event) }] }]),
  );
}

/** Writes a plugin or extension that contains only hooks, and returns `directory`. */
export function writeHookDirectory(directory: string, manifest: string, items: HookEntries, name = 'hcom'): string {
  const hooks = Object.fromEntries(Object.entries(items).map(([event, item]) => [event, [item]]));
  writeFileIfChanged(join(directory, 'hooks/hooks.json'), JSON.stringify({ hooks }));
  writeFileIfChanged(join(directory, manifest), JSON.stringify({ name, version: '1.0.0' }));
  return directory;
}
