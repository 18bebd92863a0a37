import { setTimeout as sleep } from 'node:timers/promises';
import { getDisplayName } from '../../../../core/agents/names.ts';
import { HcomError } from '../../../../lib/errors.ts';
import type { Agent } from '../../../../store/agent-record.ts';
import { findAgentByKey, listLiveAgents } from '../../../../store/agents.ts';
import { parseNonNegativeInteger } from '../../../input/value-parsers.ts';
import { renderCapture } from '../../../output/agents.ts';
import { captureAgentScreen, captureWithScrollback, requireAgentWithPane } from '../../../use-cases/screen.ts';
import type { Command } from '../../command.ts';
import type { CommandContext } from '../../context.ts';

interface Options {
  readonly json?: boolean;
  readonly clean?: boolean;
  readonly ansi?: boolean;
  readonly lines?: number;
  readonly follow?: boolean;
}

const followIntervalMs = 200;

const noDebugLogMessage =
  'there is no debug log of screens. To watch how one is parsed: hcom term NAME --follow --json. ' +
  "For hcom's own errors: hcom status --logs";

export const command: Command<Options> = {
  usage: ['term [NAME] [OPTIONS]'],
  summary: "Show an agent's screen, or every agent's",
  options: [
    ['--json', 'rows, size, cursor and the state of the prompt'],
    ['--ansi', 'keep colours'],
    ['--lines <count>', 'how many of the last lines, including scrollback', parseNonNegativeInteger],
    ['--follow', 'print it again on each change, until the agent stops'],
    ['--clean', 'omit the headings'],
  ],
  examples: ['hcom term luna', 'hcom term luna --lines 200', 'hcom term luna --follow --ansi'],

  async run(context, { options, operands: [name, extra] }) {
    const { store } = context.runtime;
    if (extra !== undefined)
      throw new HcomError(
        name === 'debug' ? noDebugLogMessage : `unexpected argument '${extra}'. See: hcom term --help`,
      );
    if (options.follow) return followScreen(context, requireAgentWithPane(store, name), options);
    if (name !== undefined) {
      context.writeStdout(renderCapture(await captureAgentScreen(store, name, options.lines), options));
      return 0;
    }
    const agents = listLiveAgents(store).filter(({ pane }) => pane);
    if (agents.length === 0) throw new HcomError('no agent has a pane. See: hcom list');
    const captures = await captureWithScrollback(agents, options.lines);
    const blocks = agents.map((agent, index) => {
      const capture = captures[index];
      const heading = options.json || options.clean ? '' : `── ${getDisplayName(agent)} ──\n`;
      return capture
        ? heading + renderCapture(capture, options, getDisplayName(agent))
        : heading && `${heading}(no answer)\n`;
    });
    context.writeStdout(blocks.filter(Boolean).join('\n'));
    return 0;
  },
};

async function followScreen(context: CommandContext, agent: Agent, options: Options): Promise<number> {
  context.requireOwnProcess();
  const frameSeparator = options.json
    ? ''
    : process.stdout.isTTY
      ? '\u001B[H\u001B[2J'
      : `── ${getDisplayName(agent)} ──\n`;
  let lastFrame: string | undefined;
  // A reset deletes the agent record, and a resume assigns the name to another pane.
  const isInSamePane = ({ pane, stoppedAt }: Partial<Agent> = {}): boolean =>
    !stoppedAt && pane?.ownershipToken === agent.pane?.ownershipToken;
  while (isInSamePane(findAgentByKey(context.runtime.store, agent.key))) {
    const [capture] = await captureWithScrollback([agent], options.lines);
    const frame = capture && renderCapture(capture, options);
    if (frame !== undefined && frame !== lastFrame) context.writeStdout(frameSeparator + frame);
    lastFrame = frame ?? lastFrame;
    await sleep(followIntervalMs, undefined, { signal: context.signal });
  }
  return 0;
}
