import { findHostTerminal } from './detect.ts';
import type { Driver } from './driver.ts';
import { toError } from './errors.ts';
import { createToken, LaunchFile, type TerminalVariables } from './launch.ts';
import { assertPresetUsable, type PresetRoute, resolvePreset } from './presets.ts';
import { drivers } from './registry.ts';
import { buildViewerCommand, isPrivatePane } from './tmux/private-server.ts';
import type { OpenedPane, Pane, Placement, Program, TerminalContext } from './types.ts';

const commonVariables = ['TERM', 'COLORTERM', 'TERM_PROGRAM', 'TERM_PROGRAM_VERSION', 'TERMINFO'];
/** Set by terminals that have no driver. If inherited, they would make a program use the wrong terminal protocol. */
const foreignVariables = [
  ...['COLUMNS', 'LINES', 'WINDOWID', 'STY', 'TERM_SESSION_ID', 'ITERM_SESSION_ID', 'LC_TERMINAL', 'VTE_VERSION'],
  ...['LC_TERMINAL_VERSION', 'KONSOLE_VERSION', 'XTERM_VERSION', 'ALACRITTY_WINDOW_ID', 'WT_SESSION'],
];

/** One result per program, in order. */
export async function openPanes(
  programs: readonly Program[],
  { preset }: Placement,
  terminalContext: TerminalContext,
): Promise<(OpenedPane | Error)[]> {
  const route = await resolvePreset(terminalContext, preset);
  const prepared = await Promise.all(
    programs.map((program) => prepareLaunch(program, route, terminalContext).catch(toError)),
  );
  const launches = prepared.filter((launch) => launch instanceof LaunchFile);
  try {
    const panes = await route.opener.open(launches, route.layout, terminalContext).catch(toError);
    const findPane = (launch: LaunchFile) => (panes instanceof Error ? panes : panes[launches.indexOf(launch)]);
    return await Promise.all(
      prepared.map((launch) =>
        launch instanceof Error ? launch : confirmLaunch(launch, findPane(launch), route).catch(toError),
      ),
    );
  } finally {
    for (const launch of launches) launch.deleteFiles();
  }
}

/** Runs `program` in the caller's terminal: the process `pid` must `exec` the returned argv. */
export async function openHere(
  program: Program,
  pid: number,
  terminalContext: TerminalContext,
): Promise<OpenedPane & { argv: string[] }> {
  const variables = listTerminalVariables();
  const launch = new LaunchFile(program, { dropped: variables, kept: variables }, terminalContext);
  const borrowed = await borrowPane({ ...terminalContext, pid });
  if (borrowed) return { pane: borrowed, pid, argv: launch.prepareCommand() };
  await assertPresetUsable({ preset: 'headless' }, terminalContext);
  const [opened] = await openPanes([program], { preset: 'headless' }, terminalContext);
  if (!opened || opened instanceof Error) throw opened;
  return { pane: opened.pane, pid: opened.pid, argv: buildViewerCommand('own', opened.pane, terminalContext.env) };
}

/** Returns the caller's pane, for a program already running in it. Undefined if its terminal has no driver. */
export async function borrowPane(terminalContext: TerminalContext): Promise<Pane | undefined> {
  const driver = await findHostTerminal(terminalContext);
  return driver?.borrow(createToken(), terminalContext).catch(() => undefined);
}

async function prepareLaunch(
  program: Program,
  { driver }: PresetRoute,
  terminalContext: TerminalContext,
): Promise<LaunchFile> {
  const launch = new LaunchFile(program, getDriverVariables(driver), terminalContext);
  launch.createPidFile();
  return launch;
}

/** Waits for the launcher's pid, because most terminals report success even if the program never started. */
async function confirmLaunch(
  launch: LaunchFile,
  pane: Pane | Error | undefined,
  route: PresetRoute,
): Promise<OpenedPane> {
  if (!pane || pane instanceof Error) throw pane;
  try {
    const pid = await launch.waitForPid();
    return isPrivatePane(pane) && !route.opensViewer ? { pane, pid, isHidden: true } : { pane, pid };
  } catch (error) {
    await route.driver.close([pane]).catch(() => {});
    throw error;
  }
}

function getDriverVariables(driver: Driver): TerminalVariables {
  return { dropped: listTerminalVariables(), kept: [...commonVariables, ...driver.variables] };
}

function listTerminalVariables(): string[] {
  return [...commonVariables, ...foreignVariables, ...drivers.flatMap((driver) => driver.variables)];
}
