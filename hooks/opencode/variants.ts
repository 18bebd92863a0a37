import type { AgentCli, WakePlan, WakeState } from '../agent-cli.ts';
import { mergeArguments } from '../common/arguments.ts';
import { getSharedSkillsDirectory } from '../common/directories.ts';
import { pluginProtocol } from '../common/plugin-protocol.ts';
import { createWakeFileRoute } from '../common/wake-file.ts';
import { grammar } from './grammar.ts';
import { getVariableName } from './names.ts';
import { parseScreen } from './screen.ts';

type Identity = Pick<AgentCli, 'name' | 'aliases' | 'label' | 'installCommand' | 'markers'>;

/**
 * Creates the adapter for OpenCode or a fork. The executable, variables and directories derive from `identity.name`.
 */
export function createOpenCodeVariant(identity: Identity): AgentCli {
  const { name, label } = identity;
  const conversationVariable = getVariableName(name, 'SESSION_ID');
  return {
    ...identity,
    executable: name,
    maxCount: 10,
    markers: [name.toUpperCase(), conversationVariable, ...identity.markers],
    conversationVariable,
    configVariables: ['XDG_CONFIG_HOME', 'XDG_DATA_HOME'],
    prepareLaunch: async (request) => (await import('./launch.ts')).prepareLaunch(name, request),
    parseScreen,
    getWakePlan: (state) => getWakePlan(label, state),
    hooks: pluginProtocol,
    mergeArgs: (saved, overrides) => mergeArguments(saved, overrides, grammar),
    getSkillsDirectory: getSharedSkillsDirectory,
    loadTranscripts: async () => (await import('./transcripts.ts')).createTranscripts(name),
    loadSettingsHooks: async () => (await import('./launch.ts')).createSettingsHooks(name),
  };
}

/** Only the TUI knows the model and agent that the user selected, so a new conversation must be started by typing. */
function getWakePlan(label: string, { conversationId, agentDirectory }: WakeState): WakePlan {
  if (conversationId) return { routes: [createWakeFileRoute(agentDirectory), 'typing'], enterDelayMs: 0 };
  return { routes: ['typing'], limitation: `${label} is woken only by typing before its first turn`, enterDelayMs: 0 };
}
