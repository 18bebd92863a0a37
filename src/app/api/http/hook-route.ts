import { type AgentCli, findCli, type HookEvent } from '../../../../hooks/index.ts';
import { handleHook } from '../../../core/hook-calls/handle-hook.ts';
import { getErrorMessage } from '../../../lib/errors.ts';
import { findAgentByConversation } from '../../../store/agents.ts';
import { hookSteps } from '../../composition/hook-steps.ts';
import { HttpError, type HttpExchange } from './exchange.ts';

/** The HTTP equivalent of `hcom hook CLI`. There is no calling process, so the conversation id identifies the agent. */
export async function serveHook(exchange: HttpExchange): Promise<void> {
  const { runtime, url, response } = exchange;
  const name = url.pathname.slice('/hooks/'.length);
  const cli = findCli(name);
  if (!cli?.hooks) throw new HttpError(404, `hcom has no hooks for '${name}'.`);
  const payload = await exchange.readJsonBody();
  const conversationId = parseHookEvent(cli, payload)?.conversationId;
  const agent = conversationId === undefined ? undefined : findAgentByConversation(runtime.store, conversationId);
  if (agent) {
    // A launched agent already has command hooks, so an HTTP hook applies to it only with its token.
    const env = { HCOM_PROCESS_ID: exchange.getHeader('hcom-process-id') };
    const pid = agent.hookParent ?? 0;
    await handleHook(
      runtime,
      cli,
      payload,
      { env, cwd: agent.directory, pid, parentPid: pid },
      ({ stdout }) => {
        exchange.reply(200, stdout || '{}', /^(\{|$)/.test(stdout ?? '') ? 'application/json' : 'text/plain');
        return exchange.waitUntilSent();
      },
      hookSteps,
    );
  }
  if (!response.headersSent) exchange.reply(200, '{}');
}

function parseHookEvent({ hooks }: AgentCli, payload: unknown): HookEvent | undefined {
  try {
    return hooks?.parse(payload, {});
  } catch (error) {
    throw new HttpError(400, getErrorMessage(error));
  }
}
