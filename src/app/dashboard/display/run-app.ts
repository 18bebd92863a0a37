import type { Key } from './keys.ts';
import type { Line, Size } from './line.ts';

/** A full-screen terminal application. */
export interface App {
  render(size: Size): readonly Line[];
  handleKey(key: Key): void;
}

/** Terminal operations available to an `App`. */
export interface AppHost {
  /** Aborts when the app ends. */
  readonly signal: AbortSignal;
  /** Schedules a redraw. Calls made before it runs are coalesced. */
  redraw(): void;
  quit(): void;
  /** Restores the terminal while `callback` runs, then redraws. */
  suspend(callback: () => unknown): void;
}

/** Runs an app until it quits, throws or `signal` aborts. The terminal is restored in every case. */
export async function runApp(createApp: (host: AppHost) => App, signal: AbortSignal): Promise<void> {
  const { Display } = await importDisplay();
  const controller = new AbortController();
  const quit = (): void => controller.abort('quit');
  let isScheduled = false;
  const runGuarded = (callback: () => void): void => {
    try {
      if (!controller.signal.aborted) callback();
    } catch (error) {
      controller.abort(error);
    }
  };
  const draw = (): void => {
    isScheduled = false;
    display.drawLines(app.render(display.size));
  };
  const redraw = (): void => {
    if (!isScheduled) setImmediate(runGuarded, draw);
    isScheduled = true;
  };
  const suspend = (callback?: () => unknown): void =>
    runGuarded(() => {
      display.close();
      callback?.();
      draw();
    });
  const display = new Display((key) => {
    runGuarded(() => app.handleKey(key));
    if (key.name === 'C-l') setImmediate(suspend);
    redraw();
  });
  const app = createApp({ signal: controller.signal, redraw, quit, suspend });

  // A resize invalidates Ink's record of the previous frame, so Ink is remounted.
  process.stdout.on('resize', suspend).on('error', quit);
  process.stdin.on('end', quit).on('error', quit);
  signal.addEventListener('abort', quit);
  await new Promise((resolve) => {
    controller.signal.addEventListener('abort', resolve);
    if (signal.aborted) quit();
    runGuarded(draw);
  });
  display.close();
  if (controller.signal.reason !== 'quit') throw controller.signal.reason;
}

/**
 * Hides three globals while Ink loads. With `CI` or `CONTINUOUS_INTEGRATION` set it renders nothing, and with `fetch`
 * defined it loads an HTTP client to read its layout engine from a data URL.
 */
async function importDisplay(): Promise<typeof import('./display.tsx')> {
  const restorers = [
    removeProperty(process.env, 'CI'),
    removeProperty(process.env, 'CONTINUOUS_INTEGRATION'),
    removeProperty(globalThis, 'fetch'),
  ];
  try {
    return await import('./display.tsx');
  } finally {
    for (const restore of restorers) restore();
  }
}

function removeProperty(owner: object, name: string): () => unknown {
  const property = Object.getOwnPropertyDescriptor(owner, name);
  Reflect.deleteProperty(owner, name);
  return () => property && Object.defineProperty(owner, name, property);
}
