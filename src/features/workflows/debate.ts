import type { AgentCli } from '../../../hooks/index.ts';
import { getDisplayName } from '../../core/agents/names.ts';
import type { Agent } from '../../store/agent-record.ts';
import { formatSection, joinParagraphs } from './prompt-text.ts';
import type { WorkflowAgents, WorkflowResult } from './workflow-agents.ts';

export interface DebateOptions {
  readonly topic: string;
  readonly background?: string;
  readonly rounds: number;
  readonly cli: AgentCli;
  /** Running agents to use as PRO and CON. If undefined, two are launched. */
  readonly sides?: readonly Agent[];
}

type Role = 'PRO' | 'CON' | 'JUDGE';

const debaterRules = 'Be concrete, concede what is true, and stay under 250 words. Change no files.';
const rolePrompts: Readonly<Record<Role, string>> = {
  PRO: `You are PRO in a debate: you argue for the motion. ${debaterRules}`,
  CON: `You are CON in a debate: you argue against the motion. ${debaterRules}`,
  JUDGE: 'You are the JUDGE of a debate. Weigh evidence and reasoning, not confidence or length. Change no files.',
};

/** Runs opening statements, then `rounds` rounds that each start with a question from the judge, then a verdict. */
export async function runDebateWorkflow(
  workflowAgents: WorkflowAgents,
  { topic, background, rounds, cli, sides }: DebateOptions,
): Promise<WorkflowResult> {
  const agentsByRole: Record<Role, Agent> = {
    PRO: sides?.[0] ?? (await workflowAgents.launchAgent(cli, 'pro')),
    CON: sides?.[1] ?? (await workflowAgents.launchAgent(cli, 'con')),
    JUDGE: await workflowAgents.launchAgent(cli, 'judge'),
  };
  const speeches: string[] = [];
  const seenSpeechCounts = new Map<Role, number>();

  /** Sends the role's instructions with its first request, and afterwards only the speeches that it has not seen. */
  const requestSpeech = async (role: Role, phase: string, task: string): Promise<string> => {
    const instructions = [
      rolePrompts[role],
      formatSection('Motion', topic),
      background && formatSection('Background', background),
    ];
    const unseenSpeeches = speeches.slice(seenSpeechCounts.get(role) ?? 0);
    const answer = await workflowAgents.ask(
      agentsByRole[role],
      joinParagraphs(...(seenSpeechCounts.has(role) ? [] : instructions), ...unseenSpeeches, task),
    );
    const speech = formatSection(`${role} (${getDisplayName(agentsByRole[role])}), ${phase}`, answer);
    seenSpeechCounts.set(role, speeches.push(speech));
    return speech;
  };

  const { reportProgress } = workflowAgents.run;
  for (const side of ['PRO', 'CON'] as const)
    reportProgress(await requestSpeech(side, 'opening', 'Give your opening statement.'));
  for (let round = 1; round <= rounds; round++) {
    const phase = `round ${round} of ${rounds}`;
    reportProgress(
      await requestSpeech('JUDGE', phase, 'Put one question to both sides, on the point that matters most now.'),
    );
    // Speaking last is an advantage, so the order alternates each round.
    for (const side of round % 2 === 1 ? (['CON', 'PRO'] as const) : (['PRO', 'CON'] as const)) {
      reportProgress(await requestSpeech(side, phase, "Answer the judge's question, and your opponent's best point."));
    }
  }
  const task = 'Give your verdict. Start with WINNER: PRO, WINNER: CON or WINNER: TIE, then say what decided it.';
  return { text: await requestSpeech('JUDGE', 'verdict', task) };
}
