import { fstatSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { join as joinWords, quote } from 'shlex';
import { getAddressPath } from '../../core/runtime/daemon-address.ts';
import { installShim, linkAddress } from '../../core/runtime/install-shim.ts';
import { logError } from '../../core/runtime/log.ts';
import { preparePaths } from '../../core/runtime/paths.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { isSandboxed, startDaemon } from '../../core/runtime/start-daemon.ts';
import { readAtMost } from '../../lib/async/read-stream.ts';
import { writeFileAtomic } from '../../lib/fs/files.ts';
import { createRuntimeContext } from '../composition/runtime.ts';
import type { CommandContext } from './context.ts';

/** The exit code that makes the shim run the script from `writeExecScript`. */
const execExitCode = 75;

/** The context of a command that runs in a Node process of its own. `close` waits for its output to drain. */
export function createProcessContext(): CommandContext & { close(): Promise<void> } {
  const [, pid, parentPid, requestId, addressLinkPath] =
    /^(\d+) (\d+) (\S+) (.*)$/s.exec(process.env.HCOM_FRONT ?? '') ?? [];
  delete process.env.HCOM_FRONT;
  const shimPid = Number(pid ?? process.pid);
  let runtime: RuntimeContext | undefined;
  let abortController: AbortController | undefined;
  let pendingWrites: Promise<unknown> = Promise.resolve();
  const queueWrite = (stream: NodeJS.WriteStream, text: string): void => {
    pendingWrites = Promise.all([pendingWrites, writeToStream(stream, text).catch(() => abortController?.abort())]);
  };

  const context: ReturnType<typeof createProcessContext> = {
    argv: process.argv.slice(2),
    env: process.env,
    cwd: getWorkingDirectory(),
    pid: shimPid,
    parentPid: Number(parentPid ?? process.ppid),
    requestId: requestId === '-' ? undefined : requestId,
    get isStdinTerminal() {
      return process.stdin.isTTY === true;
    },
    get runtime() {
      runtime ??= openRuntimeContext(addressLinkPath, context.argv[0] !== 'hub');
      return runtime;
    },
    // Signal handlers are installed on first use: a command that never reads `signal` keeps the default termination.
    get signal() {
      abortController ??= abortOnSignals();
      return abortController.signal;
    },
    writeStdout: (text) => queueWrite(process.stdout, text),
    writeStderr: (text) => queueWrite(process.stderr, text),
    async writeAndFlush({ stdout, stderr }) {
      if (stdout) await writeToStream(process.stdout, stdout);
      if (stderr) await writeToStream(process.stderr, stderr);
    },
    isStdoutDiscarded: async () => fstatSync(1).rdev === statSync('/dev/null').rdev,
    readStdin: (maxBytes) => readAtMost(process.stdin, maxBytes),
    // The callback drops the error of a parent that has exited.
    report: process.send && ((report) => process.send?.(report, undefined, undefined, () => {})),
    requireOwnProcess() {},
    execInCaller: shimPid === process.pid ? undefined : (argv) => writeExecScript(context.runtime, shimPid, argv),
    async close() {
      await pendingWrites;
      runtime?.close();
    },
  };
  return context;
}

/** `process.cwd` throws if the directory was deleted, which matters only to the commands that use it. */
function getWorkingDirectory(): string {
  try {
    return process.cwd();
  } catch (error) {
    if (process.env.PWD?.startsWith('/')) return process.env.PWD;
    throw error;
  }
}

function openRuntimeContext(addressLinkPath: string | undefined, shouldStartDaemon: boolean): RuntimeContext {
  const runtime = createRuntimeContext(preparePaths(process.env, getWorkingDirectory()));
  if (isSandboxed(process.env)) return runtime;
  try {
    installShim(runtime.paths);
    if (shouldStartDaemon) startDaemon(runtime.paths, process.env);
    if (addressLinkPath) linkAddress(addressLinkPath, getAddressPath(runtime.paths));
  } catch (error) {
    // Commands still work without the daemon, only more slowly. `hcom status` shows the logged error.
    logError(runtime.paths, 'starting the hub', error);
  }
  return runtime;
}

function abortOnSignals(): AbortController {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, () => controller.abort());
  return controller;
}

function writeToStream(stream: NodeJS.WriteStream, text: string): Promise<void> {
  if (stream.listenerCount('error') === 0) stream.on('error', () => {});
  return new Promise((resolve, reject) => stream.write(text, (error) => (error ? reject(error) : resolve())));
}

function writeExecScript({ paths }: RuntimeContext, shimPid: number, argv: readonly string[]): number {
  const path = join(paths.home, 'run', `successor.${shimPid}`);
  writeFileAtomic(path, `rm -f ${quote(path)}\nexec ${joinWords([...argv])}\n`, {
    symlink: 'replace',
    isTransient: true,
  });
  return execExitCode;
}
