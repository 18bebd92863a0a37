import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { requireAgent } from '../../../../../core/agents/lookup.ts';
import { subscribe } from '../../../../../features/subscriptions/subscribe.ts';
import { askFatcow, runFatcowWorkflow } from '../../../../../features/workflows/fatcow.ts';
import { HcomError } from '../../../../../lib/errors.ts';
import type { Command } from '../../../command.ts';
import type { CommandContext } from '../../../context.ts';
import {
  createWorkflowOptions,
  defaultCli,
  runWorkflow,
  type WorkflowOptions,
  type WorkflowPlan,
} from './run-workflow.ts';

interface Options extends WorkflowOptions {
  readonly path?: string;
  readonly focus?: string;
  readonly dead?: boolean;
  readonly ask?: string;
}

const studyTimeoutMs = 600_000;

export const command: Command<Options> = {
  usage: ['run fatcow --path PATH [--dead] [OPTIONS]', 'run fatcow --ask NAME QUESTION'],
  summary: 'An agent studies a path, and answers questions on it',
  details:
    'It keeps running and is notified of edits by other agents or, with --dead, stops and is resumed for each question. ' +
    `Without --timeout, the study may take ${studyTimeoutMs / 1000}s.`,
  options: [
    ['--path <path>', 'the file or directory to study'],
    ['-f, --focus <text>', 'what to focus on'],
    ['--dead', 'stop it between questions'],
    ['--ask <name>', 'send the question to this agent, and print its answer'],
    ...createWorkflowOptions(),
  ],
  examples: [
    "hcom run fatcow --path src/store --focus 'locking' --dead",
    "hcom run fatcow --ask luna 'where is the busy timeout set?'",
  ],

  run(context, invocation) {
    const { options, operands, trailingArgs = [] } = invocation;
    const question = [...operands, ...trailingArgs].join(' ').trim();
    const { path, ask } = options;
    if (path && ask === undefined && question === '')
      return runWorkflow(context, invocation, createStudyPlan(context, path, options));
    if (ask && path === undefined && question !== '')
      return runWorkflow(context, invocation, createQueryPlan(context, ask, question));
    throw new HcomError('pass either --path PATH, or --ask NAME and a question. See: hcom run fatcow --help');
  },
};

function createStudyPlan(
  { cwd }: CommandContext,
  inputPath: string,
  { focus, dead = false, tool: cli = defaultCli }: Options,
): WorkflowPlan {
  if (!existsSync(resolve(cwd, inputPath))) throw new HcomError(`there is no file or directory ${inputPath} to study.`);
  if (dead && !cli.mergeArgs) throw new HcomError(`hcom cannot resume ${cli.label}. Omit --dead.`);
  const path = realpathSync.native(resolve(cwd, inputPath));
  return {
    title: 'fatcow',
    timeoutMs: studyTimeoutMs,
    run: (workflowAgents) => runFatcowWorkflow(workflowAgents, { path, focus, isDead: dead, cli, subscribe }),
  };
}

function createQueryPlan({ runtime }: CommandContext, name: string, question: string): WorkflowPlan {
  const agent = requireAgent(runtime.store, name);
  const run: WorkflowPlan['run'] = (workflowAgents) => askFatcow(workflowAgents, agent, question);
  return { title: 'fatcow', queriedAgents: [agent], isQueryOnly: !agent.stoppedAt, run };
}
