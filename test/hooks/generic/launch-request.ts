import type { AgentCli, LaunchRequest } from '../../../hooks/index.ts';
import type { TestEnvironment } from '../../support/test-environment.ts';

/** Prepares a launch in `environment`, with `send` approved. */
export async function prepareTestLaunch(
  cli: AgentCli,
  environment: TestEnvironment,
  request: Partial<LaunchRequest> = {},
) {
  const directories = {
    directory: environment.project,
    cliDirectory: environment.createDirectory('cli'),
    agentDirectory: environment.createDirectory('agent'),
  };
  const defaults = { executable: cli.executable, args: [], env: environment.env, shimPath: `${environment.bin}/hcom` };
  return cli.prepareLaunch({ ...defaults, ...directories, approvedCommands: ['send'], ...request });
}
