import { spawn } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { join as shellJoin } from 'shlex';
import { waitUntil } from '../src/lib/async/wait-until.ts';
import type { Environment } from '../src/lib/process/environment.ts';
import { resolveWindowCommand } from './desktop.ts';
import type { PaneOpener } from './driver.ts';
import { toError } from './errors.ts';
import { tmuxDriver } from './tmux/index.ts';
import { buildViewerCommand, headlessOpener } from './tmux/private-server.ts';
import type { Pane, TerminalContext } from './types.ts';

const windowTimeoutMs = 15_000;

/** Opener for a terminal without a driver: the program runs in the private tmux server, and a new window attaches. */
export function createPlainOpener(template: string): PaneOpener {
  return {
    async probe(terminalContext) {
      const [program] = resolveWindowCommand(template, terminalContext.env);
      return `${program}, showing a pane of ${await headlessOpener.probe(terminalContext)}`;
    },

    async open(launches, layout, terminalContext) {
      const panes = await headlessOpener.open(launches, layout, terminalContext);
      return Promise.all(
        panes.map((pane) => (pane instanceof Error ? pane : openViewerWindow(pane, template, terminalContext))),
      );
    },
  };
}

async function openViewerWindow(
  pane: Pane,
  template: string,
  { env, runDirectory }: TerminalContext,
): Promise<Pane | Error> {
  // macOS opens a file in a terminal only if it has the `.command` extension.
  const script = join(runDirectory, `show-${pane.ownershipToken}.command`);
  try {
    const viewer = shellJoin(buildViewerCommand('own', pane, env));
    writeFileSync(script, `#!/bin/sh\nrm -f -- "$0"\nexec ${viewer}\n`, { mode: 0o700 });
    await openWindow(resolveWindowCommand(template, env), script, env);
    return pane;
  } catch (error) {
    await tmuxDriver.close([pane]).catch(() => {});
    return toError(error);
  } finally {
    rmSync(script, { force: true });
  }
}

/**
 * Some commands exit immediately and others run until the window closes, so success is detected by `script` deleting
 * itself.
 */
async function openWindow([program, ...args]: [string, ...string[]], script: string, env: Environment): Promise<void> {
  const expandedArgs = args.map((word) =>
    word === '{script}' ? script : word.replaceAll('{script}', () => shellJoin([script])),
  );
  const child = spawn(program, expandedArgs, { env, cwd: '/', detached: true, stdio: 'ignore' });
  child.on('error', () => {}).unref();
  const hasFailed = (): boolean => Boolean(child.exitCode || child.signalCode);
  await waitUntil(() => !existsSync(script) || hasFailed(), { timeoutMs: windowTimeoutMs });
  if (!existsSync(script)) return;
  const cause = hasFailed() ? `it exited with ${child.exitCode ?? child.signalCode}` : 'timed out';
  throw new Error(`${program} did not open a window: ${cause}. Check that it starts from this shell.`);
}
