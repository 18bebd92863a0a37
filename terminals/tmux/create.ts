import type { Environment } from '../../src/lib/process/environment.ts';
import type { PaneLaunch } from '../driver.ts';
import { toError } from '../errors.ts';
import { referencePaneVariable } from '../launch.ts';
import { runClient } from '../run-client.ts';
import type { Pane } from '../types.ts';
import {
  buildTmuxArguments,
  type Command,
  createTmuxError,
  escapeStyles,
  type Server,
  splitIntoChains,
} from './client.ts';
import { buildMarkCommands, ownershipOptions, toPane } from './pane-options.ts';

/** Flags and environment used if the call has to start the server. */
export interface Startup {
  readonly flags: readonly string[];
  readonly env: Environment;
}

/** Creates one pane per launch, in batched calls. `getCreateCommand` returns the tmux command and its target flags. */
export async function createPanes(
  server: Server,
  launches: readonly PaneLaunch[],
  getCreateCommand: (launch: PaneLaunch) => Command,
  startup: Startup = { flags: [], env: {} },
): Promise<(Pane | Error)[]> {
  const commands = launches.map((launch) => [
    ...getCreateCommand(launch),
    ...['-dP', '-F', '#{pane_id}', '--', ...launch.prepareCommand(buildSetupCommand(server, launch))],
  ]);
  const results: (string | Error)[] = [];
  for (const chain of splitIntoChains(commands)) {
    const { ids, error } = await runChain(server, chain, startup);
    results.push(...chain.map((_, index) => ids[index] ?? error));
  }
  return results.map((id, index) => (id instanceof Error ? id : toPane(server, id, launches[index]?.token ?? '')));
}

/** The pane sets its own options before its program starts: a separate call could arrive after the program exits. */
function buildSetupCommand(server: Server, { token, title }: PaneLaunch): string[] {
  const id = referencePaneVariable('TMUX_PANE');
  const commands = [
    ...buildMarkCommands(id, ownershipOptions.opened, token),
    ['set', '-p', '-t', id, 'remain-on-exit', 'failed'],
    ['set', '-p', '-t', id, '@hcom-name', escapeStyles(title)],
    ['select-pane', '-t', id, '-T', '#{@hcom-name}'],
  ];
  return [server.binary, ...buildTmuxArguments(server, commands)];
}

async function runChain(server: Server, chain: Command[], startup: Startup): Promise<{ ids: string[]; error: Error }> {
  try {
    const args = [...startup.flags, ...buildTmuxArguments(server, chain)];
    const { stdout, stderr } = await runClient(server.binary, args, startup.env);
    return { ids: stdout.match(/^%\d+$/gm) ?? [], error: createTmuxError(stderr) };
  } catch (error) {
    return { ids: [], error: toError(error) };
  }
}
