import { findProgram } from '../../../../../terminals/index.ts';
import { getDisplayName } from '../../../../core/agents/names.ts';
import { buildSharedEnvironment } from '../../../../core/launch/environment.ts';
import { assertSafeTemplate, type CommandTemplate } from '../../../../features/workers/template.ts';
import { runWorker } from '../../../../features/workers/worker.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { parseDurationMs, parseNonNegativeInteger } from '../../../input/value-parsers.ts';
import type { Command } from '../../command.ts';
import { runForegroundAgent } from '../../run-in-process-agent.ts';

interface Options {
  readonly concurrency?: number;
  readonly timeout?: number;
  readonly acceptAll?: boolean;
  readonly tag?: string;
}

const maxConcurrency = 100;
const defaultTimeoutMs = 600_000;
const maxTimeoutMs = 7 * 86_400_000;

export const command: Command<Options> = {
  usage: ['worker NAME [OPTIONS] -- COMMAND…'],
  summary: 'Answer each request by running a command',
  details:
    "It runs until Ctrl-C or hcom kill. The request's text goes to the command's stdin, or replaces {prompt}; an " +
    "argument with {files} is repeated for each attachment. No shell is involved. The command's output is the " +
    'reply, and a failure is an error reply. Unanswered requests run at the next start.',
  options: [
    ['--concurrency <count>', 'how many requests run at once (default 1)', parseNonNegativeInteger],
    ['--timeout <time>', 'terminate a command after this long (default 10m)', parseDurationMs],
    ['--accept-all', 'accept requests from sandboxed and remote agents and from file inboxes too'],
    ['--tag <tag>', 'also receive messages to @TAG'],
  ],
  examples: ['hcom worker words -- wc -w', 'hcom worker ocr --concurrency 4 --accept-all -- tesseract {files} stdout'],
  maxOperands: 1,

  async run(context, { options, operands: [name], trailingArgs: [program, ...args] = [] }) {
    const { runtime, cwd: directory, signal, writeStdout } = context;
    const { concurrency = 1, timeout: timeoutMs = defaultTimeoutMs, acceptAll: acceptsAllSenders, tag } = options;
    if (!name || !program) throw new HcomError('specify a name, then -- and a command: hcom worker words -- wc -w');
    if (concurrency < 1 || concurrency > maxConcurrency) {
      throw new HcomError(`--concurrency takes a number from 1 to ${maxConcurrency}.`);
    }
    if (timeoutMs > maxTimeoutMs) throw new HcomError('--timeout takes up to 7d.');
    const template: CommandTemplate = [program, ...args];
    assertSafeTemplate(template);
    // HCOM_TOOL prevents an hcom call made by the command from being identified as the user.
    const env = { ...buildSharedEnvironment(runtime, context.env), HCOM_TOOL: 'worker' } as NodeJS.ProcessEnv;
    if (!findProgram(program, env)) {
      throw new HcomError(`cannot run '${program}': no such program. Install it, or give its path.`);
    }
    return runForegroundAgent(
      context,
      { name, tag, tool: 'worker', directory, executesMessages: true, acceptsAllSenders },
      (agent) => {
        writeStdout(
          `The worker ${getDisplayName(agent)} is ready. Ask it with: hcom send @${agent.name} --wait -- 'text'\n`,
        );
        if (!acceptsAllSenders)
          writeStdout('[tip] It refuses sandboxed and remote agents unless it is started with --accept-all.\n');
        const jobConfig = { template, directory, env, timeoutMs };
        return runWorker(runtime, agent, {
          jobConfig,
          concurrency,
          signal,
          report: (line) => writeStdout(`${line}\n`),
        });
      },
    );
  },
};
