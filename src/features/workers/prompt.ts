import type { ImageOptions } from '../../core/messaging/message-types.ts';
import type { MessageData } from '../../store/messages.ts';

const guidanceByImageType = new Map([
  ['screenshot', 'Describe the layout and the state of each control, and quote error messages exactly.'],
  ['diagram', 'List the parts, and each connection with its direction and label.'],
  ['chart', 'Give the axes, units, series and values, and say which values are estimates.'],
  ['document', 'Transcribe the text in reading order, keeping headings and tables.'],
  ['photo', 'Describe the subjects, where they are, and any legible text.'],
]);

const guidanceByDepth = new Map([
  ['brief', 'Answer in three sentences at most.'],
  ['standard', 'Answer first, then give the details that support the answer.'],
  ['detailed', 'Go through every region, and leave out no text or number.'],
]);

/** Set `shouldListFiles` if the command does not receive the attachments as arguments. */
export function buildWorkerPrompt(request: MessageData, shouldListFiles: boolean): string {
  const guidance = request.message_type === 'multimodal-request' ? buildImageGuidance(request.viewing ?? {}) : [];
  const files = shouldListFiles ? (request.attachments ?? []).map(({ path }) => `Attached: ${path}`) : [];
  const extraLines = [...guidance, ...files];
  return extraLines.length > 0 ? `${request.text.trimEnd()}\n\n${extraLines.join('\n')}` : request.text;
}

/** An `image_type` or `depth` without guidance is passed through, since the model may understand it. */
function buildImageGuidance({ image_type, depth = 'standard', focus }: ImageOptions): string[] {
  const formatGuidance = (label: string, value: string, guidanceByValue: ReadonlyMap<string, string>): string =>
    `${label}: ${value}. ${guidanceByValue.get(value.toLowerCase()) ?? ''}`.trimEnd();
  return [
    'The reader cannot see the attached image and has only your words. Say so where something is not legible.',
    ...(image_type ? [formatGuidance('Kind of image', image_type, guidanceByImageType)] : []),
    formatGuidance('Depth', depth, guidanceByDepth),
    ...(focus ? [`Focus on: ${focus}`] : []),
  ];
}
