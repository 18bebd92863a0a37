import type { Environment } from '../src/lib/process/environment.ts';
import type { Input, Label, Pane, PaneState, Screen, TerminalContext } from './types.ts';

export type Layout = 'split' | 'tab' | 'window';

/** A program prepared for launch in a pane. */
export interface PaneLaunch {
  readonly title: string;
  readonly directory: string;
  /** Random hex string that a driver can use as the pane's `ownershipToken`. */
  readonly token: string;
  /** Writes the launch file and returns the launcher's argv. `setup` runs in the new pane before the program. */
  prepareCommand(setup?: readonly string[]): string[];
}

export interface LabelledPane {
  readonly pane: Pane;
  readonly label: Label;
}

/** Panes that share one terminal server. */
export type Batch<Item = Pane> = readonly [Item, ...Item[]];

export interface PaneOpener {
  /** Returns a description of the detected terminal. Throws, with a remedy, if it cannot open panes. */
  probe(terminalContext: TerminalContext): Promise<string>;
  open(launches: readonly PaneLaunch[], layout: Layout, terminalContext: TerminalContext): Promise<(Pane | Error)[]>;
}

/**
 * Controls one kind of terminal. A call throws on timeout; callers do not treat a closed pane or server as a failure.
 */
export interface Driver extends PaneOpener {
  /** Must be a substring of the terminal's process name. */
  readonly name: string;
  /** Layouts that have a preset `NAME-LAYOUT`. The preset `NAME` uses `split`. */
  readonly layouts: readonly Layout[];
  /** Capabilities beyond open, capture, type, title, focus and close. */
  readonly extraCapabilities: readonly string[];
  /** Environment variables that the terminal sets in its panes. */
  readonly variables: readonly string[];
  /** Whether `env` has the variables of one of this terminal's panes. */
  matchesEnvironment(env: Environment): boolean;
  /** Returns a window command if the terminal cannot be controlled here and must be used as a plain terminal. */
  findPlainCommand?(terminalContext: TerminalContext): Promise<string | undefined>;
  borrow(token: string, terminalContext: TerminalContext): Promise<Pane | undefined>;
  getStates(panes: Batch): Promise<PaneState[]>;
  capture(panes: Batch, scrollback: number): Promise<(Screen | undefined)[]>;
  /** Preconditions: `input` is not empty, a paste is sanitized and a key name is valid. */
  sendInput(pane: Pane, input: Input): Promise<boolean>;
  setLabels(labels: Batch<LabelledPane>): Promise<void>;
  focus(pane: Pane, terminalContext: TerminalContext): Promise<{ argv?: string[] }>;
  close(panes: Batch): Promise<void>;
  /** Returns the caller's server as a pseudo-pane, valid only for `alert` and `publishOptions`. */
  findStatusTarget?(terminalContext: TerminalContext): Pane | undefined;
  alert?(panes: Batch, text: string): Promise<void>;
  publishOptions?(panes: Batch, options: Readonly<Record<string, string>>): Promise<void>;
}
