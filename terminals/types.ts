import type { Environment } from '../src/lib/process/environment.ts';

/** Identifies a pane and verifies that hcom owns it. JSON-serializable, because it is stored. */
export interface Pane {
  /** The driver's name. */
  readonly terminal: string;
  /** The socket or session of the terminal that contains the pane. */
  readonly server: string;
  readonly id: string;
  /** Unique per pane. Terminals reuse ids, so a pane with this `id` but another token does not belong to hcom. */
  readonly ownershipToken: string;
  /** The user's existing pane, which hcom did not open: `closePanes` releases it and leaves it open. */
  readonly isBorrowed?: boolean;
  /** Driver-specific data needed to reach the pane from a process with a different environment. */
  readonly extra?: Readonly<Record<string, string>>;
}

export interface Program {
  /** `argv[0]` is an absolute path. The launcher `exec`s it. */
  readonly argv: readonly string[];
  readonly directory: string;
  /** The complete environment, except the variables that the new pane's terminal sets. */
  readonly env: Environment;
  readonly title: string;
}

export interface OpenedPane {
  readonly pane: Pane;
  /** The program's own pid. */
  readonly pid: number;
  /** The pane is not visible until it is focused. */
  readonly isHidden?: true;
}

export type PaneState = 'running' | 'exited' | 'gone' | 'unreachable';

export interface Screen {
  /** One string per screen row, with SGR sequences kept and no other control bytes. Scrollback comes first. */
  readonly rows: readonly string[];
  readonly width: number;
  readonly height: number;
  /** Zero-based; `row` indexes `rows`. Undefined if the terminal cannot report it reliably. */
  readonly cursor?: { readonly row: number; readonly column: number; readonly isVisible: boolean };
  /** The title set by the program, if the terminal reports it. */
  readonly title?: string;
  /** Why input would currently not reach the program. */
  readonly inputBlocker?: 'copy-mode' | 'input-off' | 'exited';
}

export type Input =
  /** Text as a bracketed paste, with control bytes other than LF and tab removed. */
  | { readonly paste: string }
  /** Bytes as if typed, escape sequences included. */
  | { readonly raw: string }
  /** A key by its tmux name: `Enter`, `Escape`, `Down`, `C-c`. */
  | { readonly key: string };

export interface Label {
  readonly name: string;
  /** Absent for a label that shows the name alone. */
  readonly state?: 'starting' | 'idle' | 'working' | 'blocked';
  readonly unread: number;
}

/** The caller's terminal environment. Queries are memoized per instance, so each command creates a new one. */
export interface TerminalContext {
  readonly env: Environment;
  /** A directory with mode 0700 and a short path, for launch files and the private tmux server's socket. */
  readonly runDirectory: string;
  /** The caller's pid, whose ancestors identify its terminal. Defaults to this process. */
  readonly pid?: number;
}

export interface Placement {
  /** `default`, a terminal preset, a command containing `{script}`, or `headless`. */
  readonly preset: string;
}

export interface TerminalReport {
  /** The preset that `default` resolves to. */
  readonly chosen: string;
  readonly reason: string;
  readonly presets: string[];
  readonly terminals: {
    readonly name: string;
    readonly isAvailable: boolean;
    /** A description of the terminal if `isAvailable`, otherwise the error message. */
    readonly detail: string;
    readonly abilities: string[];
  }[];
}
