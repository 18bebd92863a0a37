import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Pane } from '../../../terminals/index.ts';
import type { Paths } from '../../core/runtime/paths.ts';
import { readText, writeFileAtomic } from '../../lib/fs/files.ts';
import type { Agent } from '../../store/agent-record.ts';
import { paneKeys } from '../../store/stored-keys.ts';

const maxStatusTargets = 8;

/** Lists one pane per terminal server that hosts an agent or was registered with `addStatusTarget`. */
export function listStatusTargets(paths: Paths, agents: readonly Agent[]): Pane[] {
  const panes = [...readRegisteredTargets(paths), ...agents.flatMap(({ pane }) => pane ?? [])];
  return [...new Map(panes.map((pane) => [pane.server, pane])).values()];
}

export function addStatusTarget(paths: Paths, target: Pane): void {
  const others = readRegisteredTargets(paths).filter(({ server }) => server !== target.server);
  writeFileAtomic(
    getStatusTargetsPath(paths),
    JSON.stringify([...others, target].slice(-maxStatusTargets).map(paneKeys.toStored)),
    { symlink: 'replace', isTransient: true },
  );
}

function readRegisteredTargets(paths: Paths): Pane[] {
  const stored: object[] = JSON.parse(readText(getStatusTargetsPath(paths)) ?? '[]');
  return stored.map(paneKeys.fromStored).filter(({ server }) => existsSync(server));
}

function getStatusTargetsPath(paths: Paths): string {
  return join(paths.run, 'lookouts.json');
}
