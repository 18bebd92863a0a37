/** What the model does with one request. */
export type Action = ToolAction | Failure | { kind: 'say'; text: string };
export type ToolAction =
  | { kind: 'shell'; command: string; needsApproval: boolean }
  | { kind: 'write'; path: string; content: string }
  | { kind: 'tool'; name: string; input: unknown };
export type Failure = { kind: 'error'; status: number } | { kind: 'usage-limit' };

/** Delays the response of the step that follows it. */
type Pause = { kind: 'pause'; wait(): Promise<unknown> };
export type Step = Action | Pause;
export type CompiledStep = { pauses: Pause[]; action: Action };

const scripts: CompiledStep[][] = [];

/**
 * Returns a token that makes the model run `steps`, one per request, wherever the token appears: in a prompt, a
 * message or hook context. The token needs no quoting, so one script can start another by sending its token:
 * `createScript(runShell('hcom send @luna -- ' + createScript(replyText('hi'))))`.
 * After the last step, the model replies "ok".
 */
export function createScript(...steps: Step[]) {
  const compiledSteps: CompiledStep[] = [];
  let pauses: Pause[] = [];
  for (const step of [...steps, replyText('ok')]) {
    if (step.kind === 'pause') pauses.push(step);
    else {
      compiledSteps.push({ pauses, action: step });
      pauses = [];
    }
  }
  return `script${scripts.push(compiledSteps) - 1}x`;
}

/** Finds the steps of the last script token in `text`. */
export function findScript(text: string): CompiledStep[] | undefined {
  const last = [...text.matchAll(/script(\d+)x/g)].at(-1);
  return last && scripts[Number(last[1])];
}

export const replyText = (text: string): Action => ({ kind: 'say', text });
export const runShell = (command: string): Action => ({ kind: 'shell', command, needsApproval: false });
/** Requests to run outside the sandbox, if the CLI has one. For other CLIs, pass a `command` that no rule allows. */
export const runShellWithApproval = (command: string): Action => ({ kind: 'shell', command, needsApproval: true });
export const writeFile = (path: string, content: string): Action => ({ kind: 'write', path, content });
export const callTool = (name: string, input: unknown): Action => ({ kind: 'tool', name, input });
export const failWithStatus = (status: number): Action => ({ kind: 'error', status });
export const failWithUsageLimit = (): Action => ({ kind: 'usage-limit' });

/** A pause that lasts until the test calls `release`. `reached` resolves once a request waits on it. */
export function createPause() {
  let markReached = () => {};
  let release = () => {};
  const reached = new Promise<void>((resolve) => (markReached = resolve));
  const released = new Promise<void>((resolve) => (release = resolve));
  const wait = () => {
    markReached();
    return released;
  };
  return { kind: 'pause' as const, wait, reached, release };
}
