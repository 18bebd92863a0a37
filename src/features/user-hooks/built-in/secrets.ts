import type { HookAnswer } from '../../../../hooks/index.ts';
import type { HookCall } from '../../../core/hook-calls/step.ts';
import { enqueueNotice } from '../../../core/messaging/enqueue.ts';
import type { Message } from '../../../store/messages.ts';
import type { Store } from '../../../store/store.ts';
import { reportHookResult } from '../reports.ts';

export const secretWarningHookName = 'secret-warning';

/** Each pattern is bounded and starts with a literal, so that matching takes linear time. */
const secretPatterns: Readonly<Record<string, RegExp>> = {
  'a private key': /-----BEGIN [A-Z ]{0,20}PRIVATE KEY/,
  'an AWS access key': /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  'a GitHub token': /\b(?:gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{40})/,
  'an API key': /(?<![\w-])(?:sk-(?=[\w-]{0,40}[A-Z])[\w-]{32}|[sr]k_live_\w{20}|AIza[\w-]{35}|npm_[A-Za-z0-9]{36})/,
  'a Slack token': /\bxox[abprs]-\d[\w-]{20}/,
  'a password in an address': /:\/\/[\w.-]{1,64}:(?!pass(?:word)?@)[^\s@/$<{*]{6,128}@/,
  'a password or key': /(?:password|secret|token|api_?key)["']? ?[:=] ?["'](?=[^\s"']{0,64}\d)[^\s"'$<{*]{12}/i,
};

/** Returns the kind of secret that `text` appears to contain. */
export function detectSecretKind(text: string): string | undefined {
  return Object.keys(secretPatterns).find((kind) => secretPatterns[kind]?.test(text));
}

export function warnOfSecretInReply({ runtime, agent, event }: HookCall): HookAnswer | undefined {
  const kind = event.kind === 'turn-end' && event.reply && detectSecretKind(event.reply);
  if (!kind) return undefined;
  const text = `the reply holds what looks like ${kind}`;
  return { notice: reportHookResult(runtime.store, agent.name, secretWarningHookName, { result: 'warning', text }) };
}

export function warnOfSecretInMessage(store: Store, { id, instance, data }: Message, kind: string): void {
  const text = `message #${id} holds what looks like ${kind}`;
  reportHookResult(store, instance, secretWarningHookName, { result: 'warning', text });
  const advice = 'It stays in the log. If it is real, tell @bigboss, who may want to replace it.';
  if (data.sender_kind === 'instance') enqueueNotice(store, data.from, `Your ${text}. ${advice}`, { wakes: false });
}
