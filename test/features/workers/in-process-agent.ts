import { join } from 'node:path';
import { packageRoot, type TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

/** Starts `hcom worker …` or `hcom bridge …`, and waits until it is ready. */
export async function startInProcessAgent(environment: TestEnvironment, ...args: string[]) {
  const started = environment.start([join(packageRoot, 'bin/hcom'), ...args]);
  environment.onClose(() => {
    started.child.kill('SIGTERM');
    return started.done;
  });
  await waitUntil(() => started.output.stdout.includes(' is ready'), { describe: () => started.output.stderr });
  return started;
}

/** Runs `send --wait`, and returns the reply with the exit code. */
export async function sendAndWaitForReply(environment: TestEnvironment, ...args: string[]) {
  const { code, stdout, stderr } = await environment.run(['send', '--wait', '30', '--json', ...args]);
  if (!stdout) throw new Error(`no reply: ${stderr}`);
  return { code, ...JSON.parse(stdout) };
}
