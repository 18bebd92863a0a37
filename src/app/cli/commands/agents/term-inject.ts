import { setTimeout as sleep } from 'node:timers/promises';
import { assertValidKey, type Input, sendPaneInput } from '../../../../../terminals/index.ts';
import { getDisplayName } from '../../../../core/agents/names.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { isRunning } from '../../../../lib/process/process-table.ts';
import { formatCount } from '../../../../lib/text/format.ts';
import { createRepeatableParser } from '../../../input/value-parsers.ts';
import { requireAgentWithPane } from '../../../use-cases/screen.ts';
import type { Command } from '../../command.ts';

interface Options {
  readonly enter?: boolean;
  readonly key?: string[];
}

/** Agent CLIs treat an Enter that immediately follows a burst of text as a newline, not as submit. */
const enterDelayMs = 150;

export const command: Command<Options> = {
  usage: ['term inject NAME [TEXT] [--key KEY]… [--enter]'],
  summary: "Type into an agent's pane",
  details:
    'This types into whatever is on screen, and can answer a dialog. Escape sequences in the text are sent as keys.',
  options: [
    ['--enter', 'press Enter last'],
    ['--key <key>', 'press a key after the text: Down, Escape, Tab, C-c…; repeatable', createRepeatableParser(String)],
  ],
  examples: ["hcom term inject luna '/compact' --enter", 'hcom term inject luna --key Down --enter'],

  async run(
    { runtime, writeStdout },
    { options: { enter, key: keys = [] }, operands: [name, ...words], trailingArgs = [] },
  ) {
    const agent = requireAgentWithPane(runtime.store, name);
    const text = [...words, ...trailingArgs].join(' ');
    if (!text && !enter && keys.length === 0) throw new HcomError('nothing to type. Pass TEXT, --key or --enter.');
    for (const key of keys) assertValidKey(key);
    const injectInput = async (input: Input): Promise<void> => {
      if ((!agent.process || isRunning(agent.process)) && (await sendPaneInput(agent.pane, input))) return;
      throw new HcomError(
        `the pane of ${getDisplayName(agent)} does not accept input: it is in copy mode, or its program has exited.`,
      );
    };
    if (text) await injectInput({ raw: text });
    for (const key of keys) await injectInput({ key });
    if (enter && (text || keys.length > 0)) await sleep(enterDelayMs);
    if (enter) await injectInput({ key: 'Enter' });
    const inputDescriptions = [text && formatCount([...text].length, 'char'), ...keys, enter && 'enter'].filter(
      Boolean,
    );
    writeStdout(`Injected ${inputDescriptions.join(' + ')} to ${name}\n`);
    return 0;
  },
};
