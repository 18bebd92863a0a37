import { requireLiveAgent } from '../../../../../core/agents/lookup.ts';
import { runDebateWorkflow } from '../../../../../features/workflows/debate.ts';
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
  readonly spawn?: boolean;
  readonly workers?: string;
  readonly rounds?: number;
  readonly context?: string;
}

export const command: Command<Options> = {
  usage: ['run debate TOPIC [--spawn | --workers A,B] [OPTIONS]'],
  summary: 'Two agents argue a motion, and a third judges it',
  details: 'After the opening statements, each round is a question from the judge and an answer from each side.',
  options: [
    ['-s, --spawn', 'launch the sides, tagged pro and con (the default)'],
    ['-w, --workers <a,b>', 'two running agents: the first argues for, the second against'],
    ['-r, --rounds <n>', 'how many rounds (default: 2)', parseRoundCount],
    ['-c, --context <text>', 'background for all three'],
    ...createWorkflowOptions(),
  ],
  examples: [
    "hcom run debate 'We should move the queue to Postgres' --spawn",
    "hcom run debate 'This cache is safe' --workers luna,nova --rounds 1",
  ],

  run(context, invocation) {
    const { options, operands, trailingArgs = [] } = invocation;
    const topic = [...operands, ...trailingArgs].join(' ').trim();
    if (topic === '') throw new HcomError('specify the topic of the debate. See: hcom run debate --help');
    const sides = resolveDebaters(context, options);
    const { rounds = 2, tool: cli = defaultCli, context: background } = options;
    return runWorkflow(context, invocation, {
      title: 'debate',
      queriedAgents: sides,
      run: (workflowAgents) => runDebateWorkflow(workflowAgents, { topic, background, rounds, cli, sides }),
    });
  },
};

function resolveDebaters({ runtime }: CommandContext, { workers, spawn }: Options): Agent[] | undefined {
  if (workers === undefined) return undefined;
  if (spawn) throw new HcomError('the sides are either new agents or running ones. Pass --spawn or --workers.');
  const names = workers.split(/[\s,]+/).filter(Boolean);
  const sides = names.map((name) => requireLiveAgent(runtime.store, name));
  if (sides.length === 2 && sides[0]?.name !== sides[1]?.name) return sides;
  throw new HcomError(`--workers takes two different agents, as in luna,nova, not '${workers}'.`);
}
