import { planResumeOrFork } from '../../core/launch/resume-or-fork.ts';
import { resolveSourceConversation } from '../../core/launch/source-conversation.ts';
import { HcomError } from '../../lib/errors.ts';
import { formatAge } from '../../lib/text/format.ts';
import { findSummary } from '../../store/conversations.ts';
import type { Command } from './command.ts';
import {
  identifyCallerLeniently,
  launchAndReport,
  type PlacementOptions,
  placementOptions,
  resolvePlacement,
} from './launch-helpers.ts';

export interface ResumeOrForkOptions extends PlacementOptions {
  readonly hcomPrompt?: string;
  readonly hcomSystemPrompt?: string;
  readonly system?: string;
}

/** The options and handler that `hcom r` and `hcom f` share. */
export function createResumeOrForkCommand(
  verb: 'resume' | 'fork',
): Pick<Command<ResumeOrForkOptions>, 'options' | 'allowsUnknownOptions' | 'run'> {
  return {
    options: [
      ...placementOptions,
      ['--hcom-prompt <text>', 'the next prompt'],
      ['--hcom-system-prompt <text>', 'text for the system prompt'],
      ['--system <text>', 'the same as --hcom-system-prompt'],
    ],
    allowsUnknownOptions: true,

    async run(context, { options, operands: [target, ...cliArgs], trailingArgs = [], callerName }) {
      const { runtime, env, writeStderr } = context;
      if (target === undefined || target.startsWith('-')) {
        throw new HcomError(`specify the agent or conversation to ${verb} first. See: hcom list --stopped`);
      }
      const source = await resolveSourceConversation(runtime.store, target, env);
      const caller = identifyCallerLeniently(context, callerName);
      const hasPlacementOption = options.terminal !== undefined || options.runHere !== undefined;
      const headless = options.headless ?? (!hasPlacementOption && source.agent?.launch?.isHeadless);
      const placement = resolvePlacement(context, caller, { ...options, headless }, { cli: source.cli, count: 1 });
      const request = {
        isFork: verb === 'fork',
        args: [...cliArgs, ...trailingArgs],
        tag: options.tag,
        directory: options.dir === undefined ? undefined : placement.directory,
        prompt: options.hcomPrompt,
        systemPrompt: options.hcomSystemPrompt ?? options.system,
      };
      const plan = {
        ...placement,
        ...planResumeOrFork(runtime, source, request, env, (text) => writeStderr(`${text}\n`)),
      };
      const summary = findSummary(runtime.store, plan.history?.conversationId);
      if (summary && source.agent) {
        const summaryAge = formatAge(Date.now() - summary.at);
        writeStderr(
          `[tip] It was compacted ${summaryAge} ago. For the summary: hcom transcript ${source.agent.name} --summary\n`,
        );
      }
      return launchAndReport(context, caller, plan, verb);
    },
  };
}
