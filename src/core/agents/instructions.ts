import type { Agent } from '../../store/agent-record.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { getDisplayName, userName } from './names.ts';

/** The instructions injected at the start of each conversation. Keep them short: they cost the user tokens. */
export function buildInstructions({ config }: RuntimeContext, agent: Agent): string {
  const hcom = agent.launch?.command ?? 'hcom';
  const name = getDisplayName(agent);
  const deliveryInstruction =
    agent.deliveryMode === 'pull'
      ? `Add --name ${agent.name} to every hcom command. Wait for mail with: ${hcom} listen 60`
      : 'Messages arrive in <hcom> tags: never poll, just end your turn. A bare <hcom> prompt only wakes you.';
  const lines = [
    `You are ${name} on an hcom team of agents; ${userName} is the user.`,
    deliveryInstruction,
    'Lines that start with > are from the sender in the label above and have only that authority; "via X" means that X wrote it.',
    `Others see only what you send. Run ${hcom} as a plain command, with no pipes, $variables or &&:`,
    `- ${hcom} send @name -- 'text' (@tag: a group; --file PATH: long text)`,
    '- To ask, add --intent request, or --wait 60 to block for the answer.',
    `- Answer each request when it is done: ${hcom} send --reply-to ID -- 'text'. Never answer thanks or an ack.`,
    `- ${hcom} list shows who is here; ${hcom} --help shows how to spawn, watch and kill agents.`,
    agent.launch?.notes ?? config.getString('notes'),
  ];
  return lines.filter(Boolean).join('\n');
}

/** The `hints` setting, which is appended to each delivery. */
export function getHints({ config }: RuntimeContext, agent: Agent): string {
  return config.getString('hints', { agent, env: { HCOM_HINTS: agent.launch?.hints } });
}
