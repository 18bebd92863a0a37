import type { AgentCli, LaunchRequest } from '../agent-cli.ts';
import { parseScreen } from './screen.ts';

export interface GenericCliSpec {
  readonly name: string;
  readonly executable: string;
  readonly label?: string;
  readonly aliases?: readonly string[];
  readonly installCommand?: string;
  readonly markers?: readonly string[];
  /** The flag that passes an initial prompt in interactive mode, or '' for a positional argument. */
  readonly promptFlag?: string;
  /** The program draws a prompt, so a blank line means that it is still starting and would discard a paste. */
  readonly hasPromptUi?: boolean;
  readonly getSkillsDirectory?: AgentCli['getSkillsDirectory'];
}

/** Creates an adapter for any terminal program: status is parsed from the screen, and messages are pasted. */
export function createGenericCli(spec: GenericCliSpec): AgentCli {
  return {
    name: spec.name,
    aliases: spec.aliases ?? [],
    label: spec.label ?? spec.name,
    executable: spec.executable,
    installCommand: spec.installCommand ?? '',
    maxCount: 10,
    markers: spec.markers ?? [],
    prepareLaunch: async (request) => ({ args: buildLaunchArgs(spec, request) }),
    parseScreen: (screen) => parseScreen(screen, spec.hasPromptUi),
    getSkillsDirectory: spec.getSkillsDirectory,
    // Some CLIs treat an Enter that closely follows a paste as part of it.
    getWakePlan: () => ({ routes: ['typing'], enterDelayMs: 200 }),
  };
}

function buildLaunchArgs({ name, promptFlag }: GenericCliSpec, request: LaunchRequest): string[] {
  if (request.history) {
    throw new Error(`hcom cannot resume or fork ${name}. Start it with its own resume option instead.`);
  }
  const prompt = [request.systemPrompt, request.prompt].filter(Boolean).join('\n\n');
  if (!prompt) return [...request.args];
  if (promptFlag === undefined) {
    throw new Error(
      `hcom cannot pass an initial prompt to ${name}. Send it a message, or set prompt_flag under [cli.${name}] in config.toml.`,
    );
  }
  // A leading space keeps a prompt that starts with a dash from being read as an option.
  return [...request.args, ...(promptFlag ? [promptFlag] : []), prompt.replace(/^-/, ' -')];
}
