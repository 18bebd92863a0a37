// npm run bench -- soak: ten minutes of steady load, in which the daemon's memory, open files and WAL must not grow.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchFakeAgent } from '../test/support/fake-agent-cli.ts';
import { getResidentMegabytes, printReport, withTestEnvironment } from './support/measure.ts';

const minutes = Number(process.env.SOAK_MINUTES ?? 10);

await withTestEnvironment(async (environment) => {
  const agents = [];
  while (agents.length < 10) agents.push(await launchFakeAgent(environment, { tag: 'team' }));
  const daemonPid = await environment.getDaemonPid();
  let isFinished = false;
  let turnCount = 0;
  const load = agents.map(async (agent, index) => {
    while (!isFinished) {
      await agent.submitPrompt();
      await agent.fireBeforeTool();
      await agent.run(
        'send',
        `@${agents[(index + 1) % agents.length].name}`,
        '--',
        `turn ${turnCount++} ${'text '.repeat(100)}`,
      );
      await agent.fireAfterTool();
      await agent.endTurn();
      await Promise.all([environment.listAgents(), environment.hcom('events'), sleep(300)]);
    }
  });

  const samples = [];
  while (samples.length < minutes * 6) {
    await sleep(10_000);
    const wal = statSync(join(environment.state, 'data.db-wal')).size / 2 ** 20;
    samples.push({
      'memory, MB': getResidentMegabytes(daemonPid),
      'open files': readdirSync(`/proc/${daemonPid}/fd`).length,
      'WAL, MB': wal,
    });
  }
  isFinished = true;
  await Promise.all(load);

  // Skip the first fifth of the samples, during which the caches fill.
  const fifth = samples.length / 5;
  const rows = Object.keys(samples[0]).map((label) => {
    const [early, late] = [samples.slice(fifth, fifth * 2), samples.slice(-fifth)].map((part) =>
      Math.min(...part.map((sample) => sample[label])),
    );
    return {
      label,
      measured: `${early.toFixed(1)} → ${late.toFixed(1)}`,
      target: 'within 10%',
      isMet: late <= early * 1.1,
    };
  });
  printReport(`${minutes} minutes, ${turnCount} turns of 10 agents: the second fifth against the last`, rows);
});
