import { userInfo } from 'node:os';
import { dirname } from 'node:path';
import type { CommandResult } from '../../core/runtime/command-result.ts';
import type { Daemon } from '../../core/runtime/service.ts';
import { HcomError } from '../../lib/errors.ts';
import { runIdempotently } from '../../store/idempotency-keys.ts';
import { requireMembership } from './membership.ts';
import type { PeerRequest } from './protocol.ts';
import { authorizeRemoteCommand } from './remote-command-policies.ts';

type RemoteCommand = PeerRequest<'command'>;

const limits = { timeoutSeconds: 600, maxMebibytes: 4 };
const maxConcurrentCommands = 32;
/** Long enough for the caller to retry after a lost response. */
const resultTtlMs = 60_000;

const results = new Map<string, Promise<CommandResult>>();
let runningCount = 0;

/** Runs a permitted command for `device`, at most once per `command.id`. */
export function runRemoteCommand(daemon: Daemon, device: string, command: RemoteCommand): Promise<CommandResult> {
  const key = `${command.id} ${device}`;
  const cached = results.get(key);
  if (cached) return cached;
  const result = runOnce(daemon, key, device, command);
  results.set(key, result);
  void result.catch(() => {}).then(() => setTimeout(() => results.delete(key), resultTtlMs));
  return result;
}

async function runOnce(daemon: Daemon, key: string, device: string, command: RemoteCommand): Promise<CommandResult> {
  const { store, paths } = daemon.runtime;
  // The command's options are authorized where they are parsed.
  authorizeRemoteCommand(paths, command.title);
  if (runningCount >= maxConcurrentCommands) {
    throw new HcomError(
      `${requireMembership(paths).device.name} is running ${maxConcurrentCommands} remote commands. Try later.`,
    );
  }
  runningCount++;
  try {
    let isFirst = false;
    await store.writeDurably(() => runIdempotently(store, key, () => (isFirst = true)));
    if (!isFirst) throw new HcomError('this command has been run there already, and is not run again.');
    return await executeCommand(daemon, device, command);
  } finally {
    runningCount--;
  }
}

/** Uses the daemon's environment, which has no API keys. An agent gets those from the `env` file or its CLI's login. */
function executeCommand(
  daemon: Daemon,
  device: string,
  { title, args, caller, nameSuffix }: RemoteCommand,
): Promise<CommandResult> {
  const { username, shell } = userInfo();
  const env = {
    USER: username,
    SHELL: shell ?? undefined,
    HCOM_REMOTE_COMMAND: title,
    HCOM_REMOTE_SUFFIX: nameSuffix,
    HCOM_REMOTE_CALLER: caller && `${caller}:${device}`,
  };
  return daemon.runCommand({
    argv: [...title.split(' '), ...args],
    cwd: dirname(daemon.runtime.paths.home),
    env,
    ...limits,
  });
}
