import type { Environment } from '../src/lib/process/environment.ts';
import { formatSuggestion } from '../src/lib/text/format.ts';
import { findDesktopTerminal, getWindowCommands, listInstalledTerminals } from './desktop.ts';
import { findInnermostTerminal } from './detect.ts';
import type { Driver, Layout, PaneOpener } from './driver.ts';
import { toError } from './errors.ts';
import { memoizePerContext } from './memoize.ts';
import { createPlainOpener } from './plain.ts';
import { drivers } from './registry.ts';
import { tmuxDriver } from './tmux/index.ts';
import { headlessOpener } from './tmux/private-server.ts';
import type { Placement, TerminalContext, TerminalReport } from './types.ts';

const driverCapabilities = ['open', 'capture', 'type', 'title', 'focus', 'close'];
const plainCapabilities = ['open', 'capture', 'type', 'close', 'cursor', 'alerts'];

export interface PresetRoute {
  readonly opener: PaneOpener;
  /** The driver that controls the opened panes. */
  readonly driver: Driver;
  readonly layout: Layout;
  /** Whether a window is opened to attach to each pane in the private server. */
  readonly opensViewer?: true;
}

export const resolvePreset = memoizePerContext(async (terminalContext, preset: string): Promise<PresetRoute> => {
  if (preset.includes('{script}')) return createPlainRoute(preset);
  const name = preset.trim().toLowerCase();
  if (name === 'default') return resolvePreset(terminalContext, (await chooseDefault(terminalContext)).chosen);
  const route = buildRoutes(terminalContext.env).get(name);
  if (!route) {
    throw createUnknownPresetError(preset, listPresets(terminalContext.env));
  }
  const command = await route.driver.findPlainCommand?.(terminalContext);
  return command ? createPlainRoute(command) : route;
});

/** Throws, with a remedy, if `preset` is unknown or cannot open a pane. */
export async function assertPresetUsable({ preset }: Placement, terminalContext: TerminalContext): Promise<void> {
  const { opener } = await resolvePreset(terminalContext, preset);
  await opener.probe(terminalContext);
}

export async function describeTerminals(terminalContext: TerminalContext): Promise<TerminalReport> {
  const { env } = terminalContext;
  const names = [...drivers.map((driver) => driver.name), ...listInstalledTerminals(env)];
  const [choice, ...terminals] = await Promise.all([
    chooseDefault(terminalContext),
    ...names.map((name) => describePreset(name, terminalContext)),
  ]);
  return { ...choice, presets: listPresets(env), terminals };
}

async function describePreset(
  name: string,
  terminalContext: TerminalContext,
): Promise<TerminalReport['terminals'][number]> {
  try {
    const { opener, driver, opensViewer } = await resolvePreset(terminalContext, name);
    const detail = await opener.probe(terminalContext);
    const abilities = opensViewer ? plainCapabilities : [...driverCapabilities, ...driver.extraCapabilities];
    return { name, isAvailable: true, detail, abilities };
  } catch (error) {
    return { name, isAvailable: false, detail: toError(error).message, abilities: [] };
  }
}

async function chooseDefault(terminalContext: TerminalContext): Promise<{ chosen: string; reason: string }> {
  const detected = await findInnermostTerminal(terminalContext);
  const found = detected && (await describePreset(detected.driver.name, terminalContext));
  if (detected && found?.isAvailable) return { chosen: found.name, reason: detected.reason };
  const cause = found?.detail ?? 'hcom has no driver for this terminal.';
  const window = findDesktopTerminal(terminalContext.env);
  if (window) return { chosen: window, reason: `Each pane gets a desktop window. ${cause}` };
  return { chosen: 'headless', reason: `Panes are hidden, as there is no desktop terminal to open. ${cause}` };
}

function createUnknownPresetError(preset: string, known: string[]): Error {
  const suggestion = formatSuggestion(preset, known);
  const remedy = `Use a command that contains {script}, or one of: ${known.join(', ')}.`;
  return new Error(`unknown terminal '${preset}'.${suggestion} ${remedy}`);
}

function listPresets(env: Environment): string[] {
  return ['default', ...buildRoutes(env).keys()];
}

function buildRoutes(env: Environment): Map<string, PresetRoute> {
  const routes = new Map<string, PresetRoute>([
    ['headless', { opener: headlessOpener, driver: tmuxDriver, layout: 'window' }],
  ]);
  for (const driver of drivers) {
    routes.set(driver.name, { opener: driver, driver, layout: 'split' });
    for (const layout of driver.layouts) routes.set(`${driver.name}-${layout}`, { opener: driver, driver, layout });
  }
  for (const [name, command] of Object.entries(getWindowCommands(env))) routes.set(name, createPlainRoute(command));
  return routes;
}

function createPlainRoute(command: string): PresetRoute {
  return { opener: createPlainOpener(command), driver: tmuxDriver, layout: 'window', opensViewer: true };
}
