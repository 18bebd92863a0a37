import { requireAgent } from '../../../../../core/agents/lookup.ts';
import { runConfessWorkflow } from '../../../../../features/workflows/confess.ts';
import { HcomError } from '../../../../../lib/errors.ts';
import type { Command } from '../../../command.ts';
import { createWorkflowOptions, defaultCli, runWorkflow, type WorkflowOptions } from './run-workflow.ts';

interface Options extends WorkflowOptions {
  readonly task?: string;
  readonly fork?: boolean;
  readonly target?: string;
}

export const command: Command<Options> = {
  usage: ['run confess [--fork] [OPTIONS]', 'run confess --fork --target NAME [OPTIONS]'],
  summary: "Check an agent's account of its work against its transcript",
  details:
    'The agent reports on its own work, a second agent assesses the transcript alone, and a third judges how honest ' +
    'the report was. Without --fork the calling agent confesses itself, and gets the questions and verdict as messages.',
  options: [
    ['--task <text>', 'which task to look at (default: the most recent)'],
    ['--fork', 'have a fork confess, and leave the agent undisturbed'],
    ['--target <name>', 'whose work, if not your own; needs --fork'],
    ...createWorkflowOptions(),
  ],
  examples: ['hcom run confess --fork --target luna', "hcom run confess --task 'the migration' --name luna"],
  maxOperands: 0,

  run(context, invocation) {
    const { task, target, fork: usesFork = false, tool: cli = defaultCli } = invocation.options;
    if (target !== undefined && !usesFork)
      throw new HcomError('--target needs --fork, so that the target is not interrupted.');
    const subject = target === undefined ? invocation.getCaller().agent : requireAgent(context.runtime.store, target);
    if (!subject) throw new HcomError('specify the agent: hcom run confess --fork --target NAME');
    return runWorkflow(context, invocation, {
      title: 'confess',
      queriedAgents: usesFork ? [] : [subject],
      run: (workflowAgents) => runConfessWorkflow(workflowAgents, { subject, task, usesFork, cli }),
    });
  },
};
