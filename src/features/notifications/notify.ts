import { dirname } from 'node:path';
import PQueue from 'p-queue';
import { split } from 'shlex';
import { alertUser } from '../../../terminals/index.ts';
import type { Daemon } from '../../core/runtime/service.ts';
import { HcomError } from '../../lib/errors.ts';
import type { Environment } from '../../lib/process/environment.ts';
import { listLiveAgents } from '../../store/agents.ts';
import { listStatusTargets } from './status-targets.ts';

export interface Alert {
  readonly kind: 'approval' | 'question' | 'usage-limit' | 'held' | 'paused' | 'mail' | 'launch-failed' | 'hook';
  /** The display name. */
  readonly agent: string;
  readonly text: string;
}

const programTimeoutMs = 10_000;
const maxQueuedCommands = 100;

/** Returns a function that sends alerts through the channels listed in the `notify` setting. */
export function createAlertSender(daemon: Daemon): (alerts: readonly Alert[]) => Promise<void> {
  const { store, config, paths } = daemon.runtime;
  const enqueueCommand = createCommandQueue(daemon);
  return async (alerts) => {
    const channels = config
      .getString('notify')
      .split(',')
      .map((channel) => channel.trim());
    const summary = `${alerts[0]?.text}${alerts.length > 1 ? ` (and ${alerts.length - 1} more)` : ''}`;
    if (channels.includes('command')) for (const alert of alerts) enqueueCommand(alert);
    if (channels.includes('desktop'))
      daemon.runInBackground(() => runNotificationProgram(buildDesktopCommand(summary), {}, '/'));
    if (channels.includes('terminal'))
      await alertUser(listStatusTargets(paths, listLiveAgents(store)), `hcom: ${summary}`);
  };
}

/** Runs `notify_command` serially in the background, so that a slow command or many alerts cannot block the daemon. */
function createCommandQueue(daemon: Daemon): (alert: Alert) => void {
  const { config, paths } = daemon.runtime;
  const queue = new PQueue({ concurrency: 1 });
  const runNotifyCommand = async ({ kind, agent, text }: Alert): Promise<void> => {
    const home = dirname(paths.home);
    const argv = split(config.getString('notify_command')).map((word) => word.replace(/^~(?=\/)/, () => home));
    if (argv.length === 0) throw new HcomError('notify lists "command", but notify_command is empty or not trusted.');
    await runNotificationProgram([...argv, `hcom: ${text}`], { HCOM_ALERT_KIND: kind, HCOM_ALERT_AGENT: agent }, home);
  };
  return (alert) =>
    daemon.runInBackground(() => {
      if (queue.size < maxQueuedCommands) return queue.add(() => runNotifyCommand(alert));
      throw new HcomError(`notify_command is too slow; dropped: ${alert.text}`);
    });
}

function buildDesktopCommand(text: string): string[] {
  if (process.platform === 'darwin') {
    const script = ['on run argv', 'display notification (item 1 of argv) with title "hcom"', 'end run'];
    return ['osascript', ...script.flatMap((line) => ['-e', line]), text];
  }
  // Pass `text` as the summary, which is plain text. The body is parsed as markup with backslash escapes.
  return ['notify-send', '--app-name=hcom', '--', `hcom: ${text}`];
}

async function runNotificationProgram(
  [program = '', ...args]: readonly string[],
  env: Environment,
  cwd: string,
): Promise<void> {
  const { execa } = await import('../../lib/process/execa.ts');
  const options = {
    cwd,
    env: { ...process.env, ...env },
    stdio: 'ignore',
    timeout: programTimeoutMs,
    killSignal: 'SIGKILL',
  } as const;
  const { failed, timedOut, exitCode, signal, originalMessage } = await execa(program, args, options);
  if (!failed) return;
  const ending = timedOut ? `it timed out after ${programTimeoutMs / 1000} s.` : `it ended with ${exitCode ?? signal}.`;
  throw new HcomError(`cannot notify with ${program}: ${originalMessage || ending}`);
}
