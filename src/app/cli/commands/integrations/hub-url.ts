import type { RuntimeContext } from '../../../../core/runtime/runtime-context.ts';
import { startDaemon, waitForDaemon } from '../../../../core/runtime/start-daemon.ts';
import { waitUntil } from '../../../../lib/async/wait-until.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import { createHttpToken, readHttpToken, readListenerStatus } from '../../../api/http/address.ts';
import type { Command } from '../../command.ts';

interface Options {
  readonly json?: boolean;
  readonly newToken?: boolean;
}

const startTimeoutMs = 15_000;
/** The daemon retries a port that is in use once a second. */
const bindRetryTimeoutMs = 1500;

export const command: Command<Options> = {
  usage: ['hub url [--json] [--new-token]'],
  summary: "Print the address and token of the hub's HTTP and MCP endpoint",
  details: 'The token is valid until you replace it. The address is stable across restarts once you set http_port.',
  options: [
    ['--json', 'print url, mcp_url and token as JSON'],
    ['--new-token', 'replace the token'],
  ],
  examples: ['hcom config http_port 7345 && hcom hub url', 'eval "$(hcom hub url)"'],
  maxOperands: 0,

  async run({ runtime, env, writeStdout, writeStderr }, { options }) {
    const { paths, config } = runtime;
    config.assertValid({});
    startDaemon(paths, env);
    const url = `http://127.0.0.1:${await waitForHttpPort(runtime)}`;
    const token = (options.newToken ? undefined : readHttpToken(paths)) ?? createHttpToken(paths);
    if (options.json) {
      writeStdout(`${stringifySorted({ url, mcp_url: `${url}/mcp`, token })}\n`);
      return 0;
    }
    writeStdout(`HUB_URL=${url}\nHUB_TOKEN=${token}\n`);
    writeStderr('[tip] Try: curl -H "Authorization: Bearer $HUB_TOKEN" $HUB_URL/list\n');
    if (config.getNumber('http_port') === 0) {
      writeStderr('[tip] To keep this address across restarts: hcom config http_port PORT\n');
    }
    return 0;
  },
};

async function waitForHttpPort({ paths, config }: RuntimeContext): Promise<number> {
  const configuredPort = config.getNumber('http_port');
  const startedAt = performance.now();
  const readPort = async (): Promise<number | undefined> => {
    const daemon = await waitForDaemon(paths);
    const listening = readListenerStatus(paths);
    const { port, errorCode: listenError } =
      listening?.pid === daemon?.pid && listening?.configuredPort === configuredPort ? listening : {};

    if (listenError && performance.now() - startedAt > bindRetryTimeoutMs) {
      throw new HcomError(
        `the hub cannot listen on port ${configuredPort} (${listenError}). Choose another: hcom config http_port PORT`,
      );
    }
    return port;
  };
  const port = await waitUntil(readPort, { timeoutMs: startTimeoutMs, interval: 20 });
  if (port) return port;
  throw new HcomError(`the hub did not start. See: ${paths.log}`);
}
