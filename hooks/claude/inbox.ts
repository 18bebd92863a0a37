import { connect } from 'node:net';
import { basename } from 'node:path';
import { finished } from 'node:stream/promises';
import { readProcessOutput } from '../../src/lib/process/run-process.ts';
import type { AdapterState, WakeRoute } from '../agent-cli.ts';
import { listSettingsFiles, mayFilesBlockInbox } from './settings.ts';

/** The `AdapterState` key of Claude Code's config directory, as stored by earlier releases. */
export const configDirectoryKey = 'configFolder';

/** A token bucket that stays below the inbox's rate limit: a burst, then one message every two seconds. */
const burstSize = 25;
const refillMs = 2200;

/** By socket path, the time at which its token bucket is full again. */
const bucketFullTimes = new Map<string, number>();
let wakeCount = 0;

/**
 * Returns no route if Claude Code might hold the message for approval, which opens a dialog. Bypass mode holds
 * messages, and the user can enter it without a hook firing, so any launch that allows bypass mode is excluded.
 */
export function listInboxRoutes(adapterState: AdapterState): WakeRoute[] {
  const { inbox, mayBypass, directory = '/', [configDirectoryKey]: configDirectory } = adapterState;
  if (!inbox || mayBypass === 'yes' || (bucketFullTimes.get(inbox) ?? 0) > Date.now() + burstSize * refillMs) return [];
  const files = adapterState.settingsFiles
    ? JSON.parse(adapterState.settingsFiles)
    : listSettingsFiles(directory, { CLAUDE_CONFIG_DIR: configDirectory });
  if (mayFilesBlockInbox(files)) return [];
  const wake = async (text: string): Promise<void> => {
    if (mayBypass !== 'no') await assertInboxAllowedByFlags(basename(inbox, '.sock'));
    await sendToInbox(inbox, text);
  };
  return [{ name: 'inbox socket', timeoutMs: 2000, wake }];
}

/** For an agent that hcom did not launch, only `ps` shows its flags. Its socket is named `PID.sock`. */
async function assertInboxAllowedByFlags(pid: string): Promise<void> {
  const stdout = await readProcessOutput('ps', ['-ww', '-o', 'args=', '-p', pid], { timeoutMs: 2000 });
  if (/skip-permissions|bypassPermissions|--settings/.test(stdout)) {
    throw new Error('Claude was started with flags that may hold messages to its inbox');
  }
}

async function sendToInbox(inbox: string, text: string): Promise<void> {
  const now = Date.now();
  for (const [socket, time] of bucketFullTimes) if (time < now) bucketFullTimes.delete(socket);
  bucketFullTimes.set(inbox, (bucketFullTimes.get(inbox) ?? now) + refillMs);
  const message = { type: 'user', message: { role: 'user', content: text + encodeAsWhitespace(wakeCount++) } };
  const socket = connect({ path: inbox, signal: AbortSignal.timeout(1000) });
  await finished(socket.end(`${JSON.stringify(message)}\n`), { readable: false });
}

/** The inbox drops a message identical to the previous one, so each ends with `count` in binary, as whitespace. */
function encodeAsWhitespace(count: number): string {
  return count.toString(2).replace(/./g, (bit) => (bit === '0' ? ' ' : '\u00a0'));
}
