import { setTimeout as sleep } from 'node:timers/promises';
import type { WakePlan } from '../../../hooks/index.ts';
import { type Input, sendPaneInput } from '../../../terminals/index.ts';
import { waitUntil } from '../../lib/async/wait-until.ts';
import { isRunning } from '../../lib/process/process-table.ts';
import type { Agent } from '../../store/agent-record.ts';
import type { Message } from '../../store/messages.ts';
import { buildInstructions, getHints } from '../agents/instructions.ts';
import { captureScreens, getPlainRows, type ScreenCapture } from '../agents/screen-capture.ts';
import { recordMilestone } from '../agents/transitions.ts';
import { setStatus } from '../lifecycle/status.ts';
import { deliverMessages, type MessageBatch } from '../messaging/deliver.ts';
import { buildEnvelope } from '../messaging/envelope.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { findTypingBlocker, wakeText } from './decide.ts';
import { buildPasteInput } from './long-lines.ts';

const maxPasteLength = 30_000;
const echoTimeoutMs = 2000;
const echoPollMs = 15;

/** `blocked`: a possibly temporary blocker prevented input. `ignored`: the program did not echo the text. */
export type TypingResult = 'submitted' | 'blocked' | 'ignored';

type TypingOptions = Pick<WakePlan, 'enterDelayMs' | 'readSubmitKey'>;

class InputRejectedError extends Error {}

/** Types `wakeText` at an empty prompt. Sends Enter only if a new capture shows nothing else in the prompt. */
export async function typeWake(agent: Agent, capture: ScreenCapture, options: TypingOptions): Promise<TypingResult> {
  const { enterDelayMs } = options;
  if (!isWakeTextInPrompt(capture) && !(await sendInput(agent, { paste: wakeText }))) return 'blocked';
  const echoCapture = await captureAfterEcho(agent, enterDelayMs);
  const blocker = findTypingBlocker(echoCapture);
  if (blocker === 'draft') await removeWakeText(agent);
  if (!echoCapture || blocker) return 'blocked';
  if (!isWakeTextInPrompt(echoCapture)) return 'ignored';
  if (!(await sendSubmitKey(agent, options))) return 'blocked';
  // A CLI under load may treat the Enter as part of the paste. The wake is then retried.
  const finalCapture = enterDelayMs > 0 ? await captureUntil(agent, hasAcceptedEnter) : undefined;
  return finalCapture && isWakeTextInPrompt(finalCapture) ? 'blocked' : 'submitted';
}

/** Pastes the messages themselves into a program that has no hooks to deliver them. */
export async function pasteMessages(
  runtime: RuntimeContext,
  agent: Agent,
  options: TypingOptions,
): Promise<TypingResult> {
  const accept = async ({ text, messages }: MessageBatch): Promise<void> => {
    if (!agent.process || !(await sendInput(agent, await buildPasteInput(agent.process.pid, text))))
      throw new InputRejectedError();
    const echoCapture = await captureAfterEcho(agent, options.enterDelayMs);
    const isSafe = echoCapture && (echoCapture.parsed.view !== 'dialog' || endsWithPaste(echoCapture, text));
    if (!isSafe || !(await sendSubmitKey(agent, options))) throw new InputRejectedError();
    const status = { value: 'active', context: `deliver:${messages[0]?.data.from}` } as const;
    runtime.store.write(() => {
      recordMilestone(runtime.store, agent, 'instructions-sent');
      setStatus(runtime.store, agent, status);
    });
  };
  try {
    const batch = await deliverMessages(runtime.store, agent, {
      pack: (unread) => buildPasteBatch(runtime, agent, unread),
      accept,
    });
    return batch ? 'submitted' : 'blocked';
  } catch (error) {
    if (error instanceof InputRejectedError) return 'blocked';
    throw error;
  }
}

/**
 * Deletes `wakeText` from a draft that the user began at the same moment. It is located from the start of the line, and
 * the keys are sent in one write, so what the user types meanwhile is not affected.
 */
async function removeWakeText(agent: Agent): Promise<void> {
  const getDraft = (capture?: ScreenCapture): string => (capture?.parsed.view === 'prompt' ? capture.parsed.draft : '');
  // The user's first key can be echoed before the paste.
  const capture = await captureUntil(agent, (latest) => getDraft(latest) === '' || getDraft(latest).includes(wakeText));
  const draft = getDraft(capture);
  const index = draft.indexOf(wakeText);
  if (index < 0 || draft.includes('\n') || capture?.screen.inputBlocker) return;
  const precedingCount = [...new Intl.Segmenter().segment(draft.slice(0, index))].length;
  const [home, right, forwardDelete, end] = ['\x1b[H', '\x1b[C', '\x1b[3~', '\x1b[F'];
  await sendInput(agent, { raw: home + right.repeat(precedingCount) + forwardDelete.repeat(wakeText.length) + end });
}

function sendSubmitKey(agent: Agent, { readSubmitKey }: TypingOptions): Promise<boolean> {
  const raw = readSubmitKey?.();
  return sendInput(agent, raw ? { raw } : { key: 'Enter' });
}

/** Captures the screen once the CLI can accept Enter: `enterDelayMs` after it echoed the paste. */
async function captureAfterEcho(agent: Agent, enterDelayMs: number): Promise<ScreenCapture | undefined> {
  const echoed = await captureUntil(agent, ({ parsed }) =>
    parsed.view === 'prompt' ? parsed.draft !== '' : parsed.view === 'dialog',
  );
  if (enterDelayMs === 0) return echoed;
  await sleep(enterDelayMs);
  return (await captureScreens([agent]))[0];
}

/** Returns the first capture that satisfies `predicate`, or the last one before `echoTimeoutMs`. */
async function captureUntil(
  agent: Agent,
  predicate: (capture: ScreenCapture) => boolean,
): Promise<ScreenCapture | undefined> {
  let capture: ScreenCapture | undefined;
  const isFinal = async (): Promise<boolean> => {
    [capture] = await captureScreens([agent]);
    return !capture || predicate(capture);
  };
  await waitUntil(isFinal, { timeoutMs: echoTimeoutMs, interval: echoPollMs });
  return capture;
}

function buildPasteBatch(runtime: RuntimeContext, agent: Agent, unread: Iterable<Message>): MessageBatch {
  if (agent.executesMessages) {
    const [message] = unread;
    return { messages: message ? [message] : [], text: message?.data.text.replace(/\r\n?/g, '\n').trimEnd() ?? '' };
  }
  const { messages, text } = buildEnvelope(runtime.store, agent, unread, {
    limit: maxPasteLength,
    hints: getHints(runtime, agent),
  });
  return { messages, text: agent.hasInstructions ? text : `${buildInstructions(runtime, agent)}\n\n${text}` };
}

/** Sends nothing after the agent's process has exited, because a shell may then be reading from the pane. */
async function sendInput({ pane, process }: Agent, input: Input): Promise<boolean> {
  return pane !== undefined && process !== undefined && isRunning(process) && sendPaneInput(pane, input);
}

/** Requires an empty prompt or a dialog: a capture during a redraw shows neither those nor the wake text. */
function hasAcceptedEnter({ parsed }: ScreenCapture): boolean {
  return parsed.view === 'prompt' ? parsed.draft === '' : parsed.view === 'dialog';
}

function isWakeTextInPrompt({ parsed }: ScreenCapture): boolean {
  return parsed.view === 'prompt' && parsed.draft.trim() === wakeText;
}

/** A pasted body that ends in "go on? (y/n)" parses as a dialog, but the cursor is at the end of the pasted text. */
function endsWithPaste({ screen }: ScreenCapture, text: string): boolean {
  const rows = getPlainRows(screen).slice(0, screen.cursor ? screen.cursor.row + 1 : undefined);
  const stripWhitespaceAndBorders = (value: string): string => value.replace(/[\s│┃|]/g, '');
  return stripWhitespaceAndBorders(rows.join('')).endsWith(
    stripWhitespaceAndBorders(text.slice(text.lastIndexOf('\n') + 1)).slice(-40),
  );
}
