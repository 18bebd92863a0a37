import type { ParsedScreen } from '../../../hooks/index.ts';
import { isReadingTerminal } from '../../lib/process/process-table.ts';
import { type Agent, type Status, turnEndHooksContext, usageLimitContext } from '../../store/agent-record.ts';
import type { ScreenCapture } from '../agents/screen-capture.ts';
import { getPlainRows } from '../agents/screen-capture.ts';

const launchTimeoutMs = 30_000;
/** A program that neither shows a prompt nor is seen to read its terminal counts as ready after this long. */
const silentStartMs = 3000;

/**
 * Whether a program that was never ready may yet print a question. A cursor on an empty row parses as a prompt, as it
 * must for `cat`, but every program looks like that before its first output.
 */
export function isProgramStarting(agent: Agent, { screen, parsed }: ScreenCapture, now: number): boolean {
  if (agent.readyAt || agent.deliveryMode === 'hooks' || parsed.view !== 'prompt') return false;
  if (!screen.cursor || getPlainRows(screen)[screen.cursor.row] || now - agent.statusAt > silentStartMs) return false;
  return !agent.process || !isReadingTerminal(agent.process);
}

/** The status that the parsed screen implies, or undefined if the current status is consistent with it. */
export function inferStatusFromScreen(
  agent: Agent,
  parsed: ParsedScreen,
  isScreenUnchanged: boolean,
  now: number,
): Status | undefined {
  const { value, context } = agent.status;
  const hasHooks = agent.deliveryMode === 'hooks';
  const createBlockedStatus = (detail: string): Status => ({
    value: 'blocked',
    context: agent.readyAt ? 'pty:approval' : 'launch_blocked',
    detail,
  });
  const workingStatus: Status | undefined =
    value === 'active' ? undefined : { value: 'active', context: 'pty:working' };

  if (parsed.view === 'dialog') {
    const isKnown = value === 'blocked' && (context !== 'launch_blocked' || agent.status.detail === parsed.name);
    return isKnown ? undefined : createBlockedStatus(parsed.name);
  }
  if (parsed.view === 'unknown') {
    if (value === 'launching' && now - agent.statusAt > launchTimeoutMs)
      return createBlockedStatus('a screen that hcom does not know');
    if (context === turnEndHooksContext) return getIdleStatus(agent);
    if (hasHooks || !agent.readyAt) return undefined;
    // A program with no new output counts as idle, although an unknown screen still blocks typing.
    return isScreenUnchanged ? getIdleStatus(agent) : workingStatus;
  }
  if (parsed.isBusy) return workingStatus;
  if (!isScreenUnchanged && !hasHooks) return agent.readyAt ? workingStatus : undefined;
  // A draft can hide the busy indicator. Then only an unchanged screen shows that no turn is running.
  if (!isScreenUnchanged && parsed.isBusy === undefined)
    return value === 'blocked' && context !== usageLimitContext ? workingStatus : undefined;
  if (context === usageLimitContext) return undefined;
  if (parsed.failure === 'api-error' && value === 'active') return { value: 'listening', context: 'error' };
  return parsed.failure === 'usage-limit' && value === 'active'
    ? { value: 'blocked', context: usageLimitContext }
    : getIdleStatus(agent);
}

function getIdleStatus({ status, readyAt }: Agent): Status | undefined {
  if (status.context === turnEndHooksContext) return { value: 'listening', context: '' };
  return status.value === 'listening'
    ? undefined
    : { value: 'listening', context: readyAt ? 'pty:recovered' : 'ready_observed' };
}
