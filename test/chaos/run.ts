// npm run chaos [-- SEED]
import { TestEnvironment } from '../support/test-environment.ts';
import { runChaos } from './chaos.ts';

const plan = {
  seed: Number(process.argv[2] ?? 1),
  agents: 20,
  senders: 50,
  messages: 20_000,
  messagesPerDaemonKill: 1500,
};
const environment = new TestEnvironment();
try {
  const result = await runChaos(environment, plan);
  console.log({ ...plan, ...result });
  process.exitCode = result.lost + result.reordered + result.duplicatedWithoutCrash === 0 ? 0 : 1;
} finally {
  await environment.close();
}
