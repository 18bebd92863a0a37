import { type AgentCli, agentClis } from '../../../../../../hooks/index.ts';
import { requireLiveAgent } from '../../../../../core/agents/lookup.ts';
import { filterInstalledClis } from '../../../../../core/launch/known-clis.ts';
import { resolveChangeScope } from '../../../../../features/workflows/change.ts';
import { runReviewWorkflow } from '../../../../../features/workflows/review.ts';
import { HcomError } from '../../../../../lib/errors.ts';
import type { Agent } from '../../../../../store/agent-record.ts';
import type { Command } from '../../../command.ts';
import type { CommandContext } from '../../../context.ts';
import {
  createWorkflowOptions,
  defaultCli,
  parseRoundCount,
  runWorkflow,
  type WorkflowOptions,
} from './run-workflow.ts';

interface Options extends WorkflowOptions {
  readonly rounds?: number;
  readonly base?: string;
  readonly focus?: string;
}

const timeoutMs = 600_000;

export const command: Command<Options> = {
  usage: ['run review [AUTHOR] [OPTIONS] [-- PATH…]'],
  summary: "Another vendor's agent reviews an agent's diff",
  details:
    "The diff is taken in the author's directory. The author answers each round of findings, until the reviewer " +
    'approves (exit 0) or --rounds is reached (exit 3). The author is the calling agent unless you name one; with ' +
    'neither, the diff of this directory gets one round.',
  options: [
    ['-r, --rounds <n>', 'how many reviews at most (default: 3)', parseRoundCount],
    ['--base <commit>', 'review all changes since the merge base with this commit (default: HEAD)'],
    ['-f, --focus <text>', 'what to focus on'],
    ...createWorkflowOptions({ tool: "the first installed one that is not the author's", timeoutMs }),
  ],
  examples: ['hcom run review luna', "hcom run review luna --base main --focus 'error handling' -- src/"],
  maxOperands: 1,

  async run(context, invocation) {
    const { options, operands, trailingArgs: paths = [] } = invocation;
    const { rounds = 3, base = 'HEAD', focus } = options;
    const author = operands[0] ? requireLiveAgent(context.runtime.store, operands[0]) : invocation.getCaller().agent;
    if (author?.kind === 'remote')
      throw new HcomError(`the work of ${author.name} is on another machine. Run this there.`);
    const scope = await resolveChangeScope(author?.directory ?? context.cwd, base, paths);
    const cli = options.tool ?? chooseReviewerCli(context, author);
    return runWorkflow(context, invocation, {
      ...{ title: 'review', queriedAgents: [author], timeoutMs },
      run: (workflowAgents) => runReviewWorkflow(workflowAgents, { scope, author, focus, rounds, cli }),
    });
  },
};

function chooseReviewerCli({ env }: CommandContext, author: Agent | undefined): AgentCli {
  const cli = filterInstalledClis(agentClis, env).find(({ hooks, name }) => hooks && name !== author?.tool);
  if (cli || !author) return cli ?? defaultCli;
  throw new HcomError(`no CLI besides ${author.tool} is installed. Install one, or allow it: --tool ${author.tool}`);
}
