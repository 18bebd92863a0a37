import type { Command } from '../../command.ts';
import { listCompletionCandidates } from './candidates.ts';

export const command: Command = {
  usage: ['complete -- WORDS…'],
  summary: 'Print the completions of the last word, each with a tab and a description',
  examples: ['hcom complete -- send @lu'],
  maxOperands: 0,

  async run(context, { trailingArgs = [], sections }) {
    const entries = new Map(Object.values(sections).flatMap((section) => Object.entries(section)));
    const loadCommand = async (title: string): Promise<Command | undefined> => {
      // Loading the command would load its dependencies into the daemon.
      if (entries.get(title)?.needsOwnProcess) context.requireOwnProcess();
      return (await entries.get(title)?.load())?.command;
    };
    const currentWord = trailingArgs.at(-1) ?? '';
    const candidates = await listCompletionCandidates(
      context,
      { titles: [...entries.keys()], load: loadCommand },
      trailingArgs.slice(0, -1),
      currentWord,
    );
    const matches = [...new Map(candidates)].filter(([word]) => word.startsWith(currentWord));
    context.writeStdout(matches.map(([word, description]) => `${word}${description && `\t${description}`}\n`).join(''));
    return 0;
  },
};
