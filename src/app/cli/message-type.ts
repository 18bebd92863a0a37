import { type MessageType, messageTypes } from '../../core/messaging/message-types.ts';
import type { OptionSpec } from '../input/option-spec.ts';
import { createChoiceParser } from '../input/value-parsers.ts';

export interface TypeOptions {
  readonly type?: MessageType;
  readonly imageType?: string;
  readonly depth?: string;
  readonly focus?: string;
}

export const typeOptions: readonly OptionSpec[] = [
  ['--type <type>', messageTypes.join(', '), createChoiceParser(...messageTypes)],
  ['--image-type <kind>', 'what the attached picture is: screenshot, diagram, chart, document, photo…'],
  ['--depth <depth>', 'how closely to read it: brief, standard or detailed'],
  ['--focus <text>', 'what to look at in it'],
];
