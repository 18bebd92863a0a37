import { statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { AgentCli } from '../../../hooks/index.ts';
import type { Caller } from '../../core/agents/caller.ts';
import { getDisplayName } from '../../core/agents/names.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import type { Agent } from '../../store/agent-record.ts';
import type { EventQuery } from '../../store/event-filter.ts';

import { formatSection, joinParagraphs } from './prompt-text.ts';
import type { WorkflowAgents, WorkflowResult } from './workflow-agents.ts';

export interface FatcowOptions {
  /** The real path of a file or directory. */
  readonly path: string;
  readonly focus?: string;
  /** If true, the agent is stopped after reading `path`, and resumed for each question. */
  readonly isDead: boolean;
  readonly cli: AgentCli;
  /** Subscribes `agent` to the events that match `query`. */
  subscribe(runtime: RuntimeContext, caller: Caller, request: { query: EventQuery; agent: string }): Promise<unknown>;
}

/** Launches an agent that reads `path`, so that other agents can query it instead of filling their own context. */
export async function runFatcowWorkflow(
  workflowAgents: WorkflowAgents,
  { path, focus, isDead, cli, subscribe }: FatcowOptions,
): Promise<WorkflowResult> {
  const { runtime, caller, origin, reportProgress } = workflowAgents.run;
  const isDirectory = statSync(path).isDirectory();
  const isOutside = /^\.\.(\/|$)/.test(relative(origin.cwd, path));
  const agent = await workflowAgents.launchAgent(
    cli,
    'fatcow',
    isOutside ? (isDirectory ? path : dirname(path)) : origin.cwd,
  );
  // Subscribe before the agent reads, so that no edit is missed.
  // A pattern without `*` would match every path that contains `path` as a substring.
  const query = { file: [isDirectory ? join(path, '*') : `*${path}`] };
  if (!isDead) await subscribe(runtime, caller, { query, agent: agent.name });
  const summary = await workflowAgents.ask(
    agent,
    joinParagraphs(
      `You are the team's reference on ${path}. Read all of it now, in full. From here on, answer questions about ` +
        'it briefly, with file:line for each claim, and say so when you do not know. Never change a file.',
      focus && formatSection('Give most attention to', focus),
      isDead
        ? 'Files may change between questions, so check a line before you cite it.'
        : 'You will get a notice when an agent edits a file there. Read that file again, and send nothing.',
      'When you have read it, answer with a summary of five lines at most.',
    ),
  );
  reportProgress(formatSection(`Summary (${getDisplayName(agent)})`, summary));
  if (isDead) await workflowAgents.waitUntilIdle(agent);
  else workflowAgents.keepRunning(agent);
  const lines = [
    `${getDisplayName(agent)} has studied ${path}, and ${isDead ? 'is resumed for each question' : 'follows its edits'}.`,
    `Ask it: hcom run fatcow --ask ${agent.name} 'QUESTION'`,
    ...(isDead ? [] : [`End it: hcom kill ${agent.name}`]),
  ];
  return { text: lines.join('\n') };
}

/** A stopped agent is resumed for the question, and stopped again. */
export async function askFatcow(
  workflowAgents: WorkflowAgents,
  agent: Agent,
  question: string,
): Promise<WorkflowResult> {
  if (!agent.stoppedAt) return { text: await workflowAgents.ask(agent, question) };
  const resumed = await workflowAgents.resume(agent);
  const text = await workflowAgents.ask(resumed, question);
  await workflowAgents.waitUntilIdle(resumed);
  return { text };
}
