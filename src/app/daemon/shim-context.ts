import { rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { CallerProcess } from '../../core/agents/caller.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { type CommandContext, NeedsOwnProcessError } from '../cli/context.ts';
import { writeOutputFile } from './output-files.ts';
import type { ShimConnection } from './shim-connection.ts';

export interface ShimRequest extends CallerProcess {
  readonly argv: readonly string[];
  readonly requestId: string;
  readonly isStdinTerminal: boolean;
  /** The caller's stdin, if the shim sent it with the request. */
  readonly input: Buffer | undefined;
}

/** The shim adds this to the stdin length, so that the length always has ten digits. */
const lengthOffset = 10 ** 9;

/** Creates the context of a command that runs in the daemon, and whose streams go through the shim. */
export function createShimContext(
  socket: Socket,
  connection: ShimConnection,
  runtime: RuntimeContext,
  request: ShimRequest,
): CommandContext {
  const { argv, env, cwd, pid, parentPid, requestId, isStdinTerminal, input } = request;
  let disconnectController: AbortController | undefined;
  const outputFiles: string[] = [];
  const deleteFiles = (): void => {
    socket.off('close', deleteFiles);
    for (const file of outputFiles.splice(0)) rmSync(file, { force: true });
  };
  const writeStdout = (text: string): void => {
    const file = socket.destroyed ? undefined : writeOutputFile(runtime.paths, text);
    if (file && outputFiles.push(file) === 1) socket.once('close', deleteFiles);
    connection.queueOutput(file ? 'f' : 'o', file ?? text);
  };
  return {
    argv,
    env,
    cwd,
    pid,
    parentPid,
    runtime,
    requestId,
    isInDaemon: true,
    isStdinTerminal,
    // Created lazily: most commands never wait, and an abort captures a stack trace.
    get signal() {
      disconnectController ??= abortOnDisconnect(socket, connection);
      return disconnectController.signal;
    },
    writeStdout,
    writeStderr: (text) => connection.queueOutput('e', text),
    async writeAndFlush({ stdout = '', stderr = '', exitCode }) {
      writeStdout(stdout);
      connection.queueOutput('e', stderr);
      connection.queueFrame(exitCode === undefined ? 'y' : 'c', exitCode);
      await connection.readBytes(1);
      deleteFiles();
    },
    async isStdoutDiscarded() {
      connection.queueFrame('d');
      return (await connection.readBytes(1)).toString() === 'y';
    },
    async readStdin(maxBytes) {
      if (input) return input;
      connection.queueFrame('i', maxBytes);
      const length = Number((await connection.readBytes(10)).toString()) - lengthOffset;
      if (!(length >= 0 && length <= maxBytes))
        throw new Error(`invalid stdin length from the shim: expected 0 to ${maxBytes} bytes, received ${length}`);
      return connection.readBytes(length);
    },
    releaseCaller: () => connection.sendExit(0),
    requireOwnProcess() {
      throw new NeedsOwnProcessError();
    },
  };
}

function abortOnDisconnect(socket: Socket, connection: ShimConnection): AbortController {
  // The shim installs its signal traps on the first frame, so send a no-op frame before waiting.
  connection.queueFrame('.');
  connection.flush();
  const controller = new AbortController();
  if (socket.destroyed) controller.abort();
  else socket.once('close', () => controller.abort());
  return controller;
}
