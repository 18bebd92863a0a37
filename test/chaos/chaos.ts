import type { ChildProcess } from 'node:child_process';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { type FakeAgentCli, launchFakeAgent } from '../support/fake-agent-cli.ts';
import { getAddressPath, readAddress } from '../support/shim-client.ts';
import type { TestEnvironment } from '../support/test-environment.ts';

export interface ChaosPlan {
  seed: number;
  agents: number;
  senders: number;
  messages: number;
  /** The daemon is killed once per this many messages. */
  messagesPerDaemonKill: number;
}

/** One occurrence of a message in its reader's output. */
interface Reception {
  key: string;
  id: number;
  /** The reader or the daemon was killed during this read, so the message may be delivered again. */
  wasCrashing: boolean;
}

const killOdds = 40;

/**
 * Sends through the real shim while the daemon, hooks and senders are killed, and counts what the readers receive.
 * Half the agents read through hooks and half through `listen`. `plan.seed` fixes the choices, not the timing.
 */
export async function runChaos(environment: TestEnvironment, plan: ChaosPlan) {
  const randomValues = fc.sample(fc.noBias(fc.nat(1_000_000)), { seed: plan.seed, numRuns: plan.messages * 4 });
  let randomIndex = 0;
  const nextRandom = (bound: number) => randomValues[randomIndex++ % randomValues.length] % bound;
  const kills = { daemon: 0, reader: 0, sender: 0 };
  let isKillingStopped = false;
  let isSending = true;

  const runShimProcess = async (role: 'reader' | 'sender', args: string[], env = {}, input = '') => {
    const child: ChildProcess = spawn(join(environment.home, '.hcom/bin/hcom'), args, {
      env: { ...environment.env, ...env },
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    child.stdin.on('error', () => {}).end(input);
    const timer =
      !isKillingStopped && nextRandom(killOdds) === 0
        ? setTimeout(() => child.kill('SIGKILL'), nextRandom(30))
        : undefined;
    const [stdout, [code, signal]] = await Promise.all([text(child.stdout), once(child, 'close')]);
    clearTimeout(timer);
    if (signal) kills[role]++;
    return { stdout, code, wasKilled: signal !== null };
  };

  const readers: { name: string; fakeAgent?: FakeAgentCli; receptions: Reception[] }[] = [];
  for (let index = 0; index < plan.agents; index++) {
    const fakeAgent = index % 2 === 0 ? await launchFakeAgent(environment) : undefined;
    await fakeAgent?.submitPrompt();
    readers.push({ name: fakeAgent?.name ?? (await environment.join(`reader${index}`)), fakeAgent, receptions: [] });
  }

  // The address file names the killed daemon until its replacement has started.
  let killedDaemonPid: number | undefined;
  const findDaemonPid = () => (existsSync(getAddressPath(environment)) ? readAddress(environment).pid : undefined);
  const killDaemon = () => {
    const pid = findDaemonPid();
    if (pid === undefined || pid === killedDaemonPid) return;
    killedDaemonPid = pid;
    kills.daemon++;
    process.kill(pid, 'SIGKILL');
  };

  const readOnce = async ({ name, fakeAgent, receptions }: (typeof readers)[number]) => {
    const daemonKillsBefore = kills.daemon;
    const { stdout, wasKilled } = fakeAgent
      ? await runShimProcess(
          'reader',
          ['hook', 'claude'],
          fakeAgent.env,
          fakeAgent.buildPayload('PostToolBatch', { tool_calls: [] }),
        )
      : await runShimProcess('reader', ['listen', '1', '--name', name]);
    // Count only a complete `additionalContext`: the pane notice repeats the text, and a CLI ignores a partial reply.
    const messageText = fakeAgent ? (/"additionalContext":"<hcom>(.*?)<\/hcom>/.exec(stdout)?.[1] ?? '') : stdout;
    // The daemon may be killed just after the shim has exited, before it reads the acknowledgement.
    await sleep(fakeAgent ? 100 : 50);
    const wasCrashing = wasKilled || kills.daemon !== daemonKillsBefore;
    for (const [, id, key] of messageText.matchAll(/#(\d+)\] [^:]*:(?:\n|\\n)> (s\d+-\d+);/g))
      receptions.push({ key, id: Number(id), wasCrashing });
  };
  const reading = readers.map(async (reader) => {
    while (isSending) await readOnce(reader);
    while ((await environment.findAgent(reader.name)).unread_count > 0) await readOnce(reader);
  });

  const accepted = new Map<string, string>();
  let sent = 0;
  const sending = Array.from({ length: plan.senders }, async (_, sender) => {
    for (let serial = 0; sent < plan.messages; serial++) {
      if (++sent % plan.messagesPerDaemonKill === 0) setTimeout(() => isKillingStopped || killDaemon(), nextRandom(50));
      const [key, { name }] = [`s${sender}-${serial}`, readers[nextRandom(readers.length)]];
      const isPiped = nextRandom(2) === 0;
      const { code } = await runShimProcess(
        'sender',
        ['send', `@${name}`, '--from', `s${sender}`, ...(isPiped ? [] : ['--', `${key};`])],
        {},
        `${key};`,
      );
      if (code === 0) accepted.set(key, name);
    }
  });
  await Promise.all(sending);
  [isKillingStopped, isSending] = [true, false];
  await Promise.all(reading);
  return { accepted: accepted.size, kills, ...countAnomalies(readers, accepted) };
}

function countAnomalies(readers: { name: string; receptions: Reception[] }[], accepted: Map<string, string>) {
  const counts = { lost: 0, reordered: 0, duplicatedAfterCrash: 0, duplicatedWithoutCrash: 0 };
  for (const { name, receptions } of readers) {
    const seen = new Map<string, Reception>();
    const latest = new Map<string, number>();
    for (const reception of receptions) {
      const earlier = seen.get(reception.key);
      seen.set(reception.key, reception);
      if (earlier) {
        counts[
          earlier.wasCrashing && earlier.id === reception.id ? 'duplicatedAfterCrash' : 'duplicatedWithoutCrash'
        ]++;
      } else if (accepted.has(reception.key)) {
        const [sender, serial] = reception.key.split('-');
        if (Number(serial) < (latest.get(sender) ?? -1)) counts.reordered++;
        latest.set(sender, Number(serial));
      }
    }
    for (const [key, recipient] of accepted) if (recipient === name && !seen.has(key)) counts.lost++;
  }
  return counts;
}
