import { type AgentCli, createGenericCli, findCli } from '../../../hooks/index.ts';
import type { Agent } from '../../store/agent-record.ts';

/** The adapter that parses the agent's screen and provides its wake plan. */
export function getCliAdapter({ tool, hasPromptUi }: Agent): AgentCli {
  return findCli(tool) ?? createGenericCli({ name: tool, executable: tool, hasPromptUi });
}
