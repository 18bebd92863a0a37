import { randomBytes } from 'node:crypto';
import type { Caller } from '../../../../core/agents/caller.ts';
import { getDisplayName } from '../../../../core/agents/names.ts';
import { launchAgents } from '../../../../core/launch/launch.ts';
import { type LaunchPlan, resolvePanePreset } from '../../../../core/launch/plan.ts';
import { listLostAgents } from '../../../../core/launch/restore.ts';
import { planResumeOrFork } from '../../../../core/launch/resume-or-fork.ts';
import { getSourceConversation } from '../../../../core/launch/source-conversation.ts';
import { isSandboxed } from '../../../../core/runtime/start-daemon.ts';
import { getErrorMessage, HcomError } from '../../../../lib/errors.ts';
import { formatAge, formatCount, toSingleLine } from '../../../../lib/text/format.ts';
import { formatTable } from '../../../../lib/text/table.ts';
import type { Agent } from '../../../../store/agent-record.ts';
import type { Command } from '../../command.ts';
import type { CommandContext } from '../../context.ts';
import { identifyCallerLeniently, reportReadiness } from '../../launch-helpers.ts';

interface Options {
  readonly terminal?: string;
  readonly headless?: boolean;
  readonly dryRun?: boolean;
}

export const command: Command<Options> = {
  usage: ['restore [tag:TAG|NAME…] [OPTIONS]'],
  summary: 'Resume every agent lost to a reboot or a terminal crash',
  details:
    'Agents that quit, were killed or had their own pane closed stay stopped; hcom r resumes those. If one agent ' +
    'fails to resume, the others still do. The exit codes are those of a launch.',
  options: [
    ['--terminal <preset>', 'where to open them; see hcom config terminal --info'],
    ['--headless', 'run them without a visible pane'],
    ['--dry-run', 'only list them'],
  ],
  examples: ['hcom restore', 'hcom restore tag:review --terminal tmux'],

  async run(context, { options, operands, callerName }) {
    const lost = await listLostAgents(context.runtime, operands);
    if (lost.length === 0)
      context.writeStdout('No agent was lost. To resume one that stopped, see: hcom list --stopped\n');
    else if (options.dryRun) context.writeStdout(formatTable(lost.map(toLostAgentRow)));
    else return restoreAgents(context, identifyCallerLeniently(context, callerName), lost, options);
    return 0;
  },
};

async function restoreAgents(
  context: CommandContext,
  caller: Caller,
  lost: readonly Agent[],
  options: Options,
): Promise<number> {
  const { runtime, env, writeStdout, writeStderr } = context;
  if (isSandboxed(env)) throw new HcomError('agents cannot be restored from inside a sandbox. Run this outside it.');
  const [batchId, startedAt] = [randomBytes(4).toString('hex'), performance.now()];
  const agents: Agent[] = [];
  const failures: string[] = [];
  let firstHeadlessAgent: Agent | undefined;
  for (const agent of lost) {
    try {
      const resumePlan = planResumeOrFork(
        runtime,
        getSourceConversation(agent),
        { isFork: false, args: [] },
        env,
        (text) => writeStderr(`${text}\n`),
      );
      const plan: LaunchPlan = { ...resumePlan, batchId, terminal: chooseTerminal(context, agent, options) };
      const launched = await launchAgents(runtime, caller, context, plan);
      agents.push(...launched.agents);
      if (launched.isHidden) firstHeadlessAgent ??= agent;
    } catch (error) {
      failures.push(`${agent.name}: ${getErrorMessage(error).replace(/\.$/, '')}`);
    }
  }
  if (agents.length > 0) {
    const names = agents.map(({ name }) => name).join(' ');
    writeStdout(
      `Started the restore process for ${formatCount(agents.length, 'agent')}\nNames: ${names}\nBatch id: ${batchId}\n`,
    );
  }
  if (firstHeadlessAgent) writeStdout(`[tip] Running headless. To see one: hcom attach ${firstHeadlessAgent.name}\n`);
  return reportReadiness(context, batchId, { agents, failures }, startedAt);
}

/** Does not reuse the agent's previous terminal, which may differ from the one that the user is in now. */
function chooseTerminal(context: CommandContext, { launch }: Agent, { terminal, headless }: Options): string {
  if (headless || (terminal === undefined && launch?.isHeadless)) return 'headless';
  return resolvePanePreset(terminal ?? context.runtime.config.getString('terminal', context));
}

function toLostAgentRow(agent: Agent): string[] {
  return [
    getDisplayName(agent),
    agent.tool,
    `lost ${formatAge(Date.now() - agent.statusAt)} ago`,
    toSingleLine(agent.directory, 200),
  ];
}
