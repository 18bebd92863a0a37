import { setTimeout as sleep } from 'node:timers/promises';
import { identifyCaller } from '../../core/agents/caller.ts';
import type { CommandResult } from '../../core/runtime/command-result.ts';
import { remoteCommandPolicies } from '../../features/relay/remote-command-policies.ts';
import { HcomError } from '../../lib/errors.ts';
import type { DeviceTarget } from '../use-cases/remote.ts';
import { callRemoteCommand, resolveDeviceTarget, resolveRemoteDevice, splitDeviceSuffix } from '../use-cases/remote.ts';
import type { Command } from './command.ts';
import type { CommandContext } from './context.ts';
import { type CommandLine, parseCommandArgs } from './parse.ts';

export interface ForwardRequest extends CommandLine {
  readonly title: string;
  readonly command: Command;
  /** Runs the command on this device, with these words. */
  runLocally(words: readonly string[]): number | Promise<number>;
}

const followIntervalMs = 500;

/** Runs a command on each device that `--device` or its targets name, and returns the highest exit code. */
export async function forwardCommand(context: CommandContext, forwardRequest: ForwardRequest): Promise<number> {
  const { device, words } = extractDeviceOption(forwardRequest.words);
  const targets = parseTargets(forwardRequest, words);
  const { runtime } = context;
  const resolveTarget = (target: string): DeviceTarget => resolveDeviceTarget(runtime, target, device);
  const targetDevices = new Set(
    targets.length > 0 ? targets.map((target) => resolveTarget(target).device) : [resolveRemoteDevice(runtime, device)],
  );
  let exitCode = 0;
  for (const targetDevice of targetDevices) {
    const pending = [...targets];
    const deviceWords = words.flatMap((word) => {
      if (word !== pending[0])
        return targetDevice && forwardRequest.title.startsWith('events') ? stripDeviceSuffix(targetDevice, word) : word;
      pending.shift();
      const target = resolveTarget(word);
      return target.device === targetDevice ? target.name : [];
    });
    exitCode = Math.max(
      exitCode,
      await (targetDevice
        ? runOnDevice(context, targetDevice, forwardRequest, deviceWords)
        : forwardRequest.runLocally(deviceWords)),
    );
  }
  return exitCode;
}

function extractDeviceOption(inputWords: readonly string[]): { device?: string; words: string[] } {
  const words = inputWords
    .flatMap((word) => (word.startsWith('--device=') ? ['--device', word.slice('--device='.length)] : word))
    .filter((word) => word !== '--remote-fetch');
  const optionIndex = words.indexOf('--device');
  const device = optionIndex < 0 ? undefined : words.splice(optionIndex, 2)[1];
  if (device || (optionIndex < 0 && !inputWords.includes('--remote-fetch'))) return { device, words };
  throw new HcomError('specify the device with --device NAME. See: hcom relay status');
}

function parseTargets({ title, command }: ForwardRequest, words: readonly string[]): string[] {
  const { targets } = remoteCommandPolicies.get(title) ?? {};
  return targets ? parseCommandArgs(command, title, words).operands.slice(0, targets === 'first' ? 1 : undefined) : [];
}

function stripDeviceSuffix(device: string, word: string): string {
  const { name, suffix } = splitDeviceSuffix(word);
  return suffix?.toUpperCase() === device ? name : word;
}

async function runOnDevice(
  context: CommandContext,
  device: string,
  forwardRequest: ForwardRequest,
  words: readonly string[],
): Promise<number> {
  const { title, trailingArgs, callerName, isConfirmed } = forwardRequest;
  if (title === 'events' && words.includes('--follow')) {
    throw new HcomError(`--follow takes no --device. Without it, you follow the agents of ${device} too.`);
  }
  const caller = identifyCaller(context.runtime.store, context, callerName);
  const isFollowing = title === 'term' && words.includes('--follow');
  const args = [
    ...words.filter((word) => !isFollowing || word !== '--follow'),
    ...(isConfirmed ? ['--go'] : []),
    ...(trailingArgs ? ['--', ...trailingArgs] : []),
  ];
  const sendRequest = (id?: string): Promise<CommandResult> =>
    callRemoteCommand(context.runtime, caller, device, { title, args, id }, context.signal);
  const { exitCode, stdout, stderr } = await (isFollowing
    ? followRemoteScreen(context, sendRequest, args)
    : sendRequest(context.requestId));
  context.writeStdout(stdout);
  context.writeStderr(stderr);
  return exitCode;
}

/** Prints the screen again on each change, until a request fails. */
async function followRemoteScreen(
  context: CommandContext,
  sendRequest: () => Promise<CommandResult>,
  args: readonly string[],
): Promise<CommandResult> {
  context.requireOwnProcess();
  const frameSeparator = args.includes('--json') ? '' : process.stdout.isTTY ? '\u001B[H\u001B[2J' : '──\n';
  for (let lastFrame: string | undefined; ; await sleep(followIntervalMs, undefined, { signal: context.signal })) {
    const result = await sendRequest();
    if (result.exitCode !== 0) return result;
    if (result.stdout !== lastFrame) context.writeStdout(frameSeparator + result.stdout);
    lastFrame = result.stdout;
  }
}
