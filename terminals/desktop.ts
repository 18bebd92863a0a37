import { existsSync } from 'node:fs';
import { quote, split } from 'shlex';
import type { Environment } from '../src/lib/process/environment.ts';
import { findProgram } from './programs.ts';

const isMac = process.platform === 'darwin';

/**
 * Per plain terminal, the command that runs the executable `{script}` in a new window. `default` tries them in order.
 */
export function getWindowCommands({ WSL_DISTRO_NAME: distribution }: Environment): Record<string, string> {
  const wslCommand = `wsl.exe ${distribution ? `-d ${quote(distribution)} ` : ''}-e {script}`;
  return {
    'terminal.app': 'open -a Terminal {script}',
    iterm: 'open -a iTerm {script}',
    warp: 'open -a Warp {script}',
    'windows-terminal': `wt.exe ${wslCommand}`,
    ghostty: isMac ? 'open -n -a Ghostty --args -e {script}' : 'ghostty -e {script}',
    alacritty: 'alacritty -e {script}',
    'gnome-terminal': 'gnome-terminal -- {script}',
    konsole: 'konsole -e {script}',
    tilix: 'tilix -e {script}',
    terminator: 'terminator -x {script}',
    xterm: 'xterm -e {script}',
    cmux: 'cmux new-workspace --command "sh {script}"',
    waveterm: 'wsh run -- {script}',
    ttab: 'ttab {script}',
    wttab: `wttab ${wslCommand}`,
    mintty: `mintty.exe ${wslCommand}`,
  };
}

/** Splits `command` into argv with an absolute program path. Throws if it cannot run on this machine. */
export function resolveWindowCommand(command: string, env: Environment): [string, ...string[]] {
  const [name = '', ...args] = split(command);
  const application = name === 'open' && args.includes('-a') ? args[args.indexOf('-a') + 1] : undefined;
  if (application && !isMac) throw new Error(`${application} can be opened only on macOS. Choose another terminal.`);
  const program = findProgram(name, env);
  if (!program) throw new Error(`${name} is not on PATH. Install it, or choose another terminal.`);
  return [program, ...args];
}

export function listInstalledTerminals(env: Environment): string[] {
  return Object.entries(getWindowCommands(env)).flatMap(([name, command]) => (isInstalled(command, env) ? [name] : []));
}

/** Returns the preset or command of the user's current terminal, or else of the first installed one. */
export function findDesktopTerminal(env: Environment): string | undefined {
  const hasDesktop = isMac ? !env.SSH_CONNECTION : env.DISPLAY || env.WAYLAND_DISPLAY || env.WT_SESSION;
  if (!hasDesktop) return undefined;
  const fallbackCommands = ['kitty {script}', 'wezterm start -- {script}'].filter((command) =>
    isInstalled(command, env),
  );
  const installed = [...listInstalledTerminals(env), ...fallbackCommands];
  const current = (env.TERM_PROGRAM ?? env.TERM?.replace(/^xterm/, '') ?? '').toLowerCase();
  return installed.find((preset) => current.includes(preset.split(' ')[0] ?? preset)) ?? installed[0];
}

function isInstalled(command: string, env: Environment): boolean {
  const application = /^open .*-a (\S+)/.exec(command)?.[1];
  if (!application) return findProgram(command.split(' ')[0] ?? '', env) !== undefined;
  const directories = ['/Applications', '/System/Applications/Utilities', `${env.HOME}/Applications`];
  return isMac && directories.some((directory) => existsSync(`${directory}/${application}.app`));
}
