import { statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import type { CallerProcess } from '../../../core/agents/caller.ts';
import { resolveAgentName } from '../../../core/agents/lookup.ts';
import { findAgentByToken } from '../../../store/agents.ts';
import { HttpError, type HttpExchange } from './exchange.ts';

/** Reads the identity that a request claims. A launched agent authenticates with its `HCOM_PROCESS_ID`. */
export function resolveRequestIdentity(exchange: HttpExchange): { origin: CallerProcess; name: string | undefined } {
  const { runtime } = exchange;
  const query = exchange.getQueryParameters(['as', 'dir']);
  const token = exchange.getHeader('hcom-process-id');
  const launchedAgent = token === undefined ? undefined : findAgentByToken(runtime.store, token);
  if (token !== undefined && !launchedAgent) throw new HttpError(403, 'no agent has that Hcom-Process-Id.');
  const name = query.get('as') ?? undefined;
  const directory = query.get('dir');
  if (directory && !(directory.startsWith('/') && statSync(directory, { throwIfNoEntry: false })?.isDirectory())) {
    throw new HttpError(400, `invalid dir '${directory}': expected the absolute path of a directory.`);
  }
  const knownAgent = launchedAgent ?? (name === undefined ? undefined : resolveAgentName(runtime.store, name));
  const env = launchedAgent ? { HCOM_PROCESS_ID: token, HCOM_TOOL: launchedAgent.tool } : {};
  const pid = launchedAgent?.process?.pid ?? process.pid;
  return { origin: { env, cwd: directory || (knownAgent?.directory ?? tmpdir()), pid, parentPid: pid }, name };
}
