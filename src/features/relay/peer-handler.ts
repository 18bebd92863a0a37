import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandResult } from '../../core/runtime/command-result.ts';
import { createFailedResult } from '../../core/runtime/command-result.ts';
import type { Daemon } from '../../core/runtime/service.ts';
import { getErrorMessage } from '../../lib/errors.ts';
import { findAgent } from '../../store/agents.ts';
import type { ConnectionStatus } from './connection-status.ts';
import { markUnreachable } from './devices.ts';
import { receiveChunk } from './incoming-files.ts';
import { requireMembership, saveMembership } from './membership.ts';
import type { Peer } from './peer.ts';
import {
  type AnyPeerRequest,
  batchMessagesKey,
  type PeerRequest,
  remoteCommandResultSchema,
  type StateUpdate,
} from './protocol.ts';
import { receiveMessageBatch } from './receive-messages.ts';
import { runRemoteCommand } from './remote-command.ts';
import { sendMessageBatch } from './send-messages.ts';
import { StateMirror } from './state-mirror.ts';
import type { StatePublisher } from './state-publisher.ts';

interface PeerContext {
  readonly daemon: Daemon;
  readonly connectionStatus: ConnectionStatus;
  readonly statePublisher: StatePublisher;
  readonly localDeviceName: string;
}

const sendRetryDelayMs = 2000;

/** Handles one peer's requests and state updates, and sends it messages and calls. */
export class PeerHandler {
  readonly #peer: Peer;
  readonly #context: PeerContext;
  readonly #mirror: StateMirror;
  #isSending = false;
  #hasSendFailed = false;

  constructor(peer: Peer, context: PeerContext) {
    const { store } = context.daemon.runtime;
    this.#peer = peer;
    this.#context = context;
    this.#mirror = new StateMirror(store, peer, context.localDeviceName);
    peer.signal.addEventListener('abort', () => markUnreachable(store, peer.name));
    this.#runInBackground(() => this.#mirror.refresh());
  }

  handleStateUpdate(update: StateUpdate): void {
    this.#runInBackground(() => this.#mirror.handleUpdate(update));
  }

  async handleRequest(request: AnyPeerRequest): Promise<unknown> {
    const { daemon, statePublisher, localDeviceName } = this.#context;
    const { name } = this.#peer;
    if (request.kind === 'state') return statePublisher.getFullState(request.afterEventId);
    if (request.kind === 'chunk') return receiveChunk(daemon.runtime, name, request);
    if (request.kind === 'off') {
      saveMembership(daemon.runtime, { ...requireMembership(daemon.runtime.paths), isEnabled: false });
      return { exitCode: 0, stdout: '', stderr: '' } satisfies CommandResult;
    }
    await this.#ensureAgentsMirrored(listSenderAgents(request));
    if (request.kind === 'command') return runRemoteCommand(daemon, name, request);
    return receiveMessageBatch(daemon.runtime, { from: name, to: localDeviceName }, request);
  }

  /** Sends the messages and receipts queued for the peer, unless a send is in progress. */
  sendQueuedMessages(): void {
    if (this.#isSending) return;
    const { daemon, connectionStatus, localDeviceName } = this.#context;
    this.#isSending = true;
    this.#runInBackground(async () => {
      try {
        while (await sendMessageBatch(daemon.runtime, this.#peer, localDeviceName)) {
          connectionStatus.update({ lastPush: Date.now(), ...(this.#hasSendFailed && { problem: undefined }) });
          this.#hasSendFailed = false;
        }
      } catch (error) {
        this.#peer.signal.throwIfAborted();
        this.#hasSendFailed = true;
        connectionStatus.update({
          problem: `sending messages to ${this.#peer.name} failed, and will be retried: ${getErrorMessage(error)}`,
        });
        await sleep(sendRetryDelayMs);
      } finally {
        this.#isSending = false;
      }
    });
  }

  /** Refreshes the mirror before returning, so that agents launched or stopped by the command are visible locally. */
  async call(request: PeerRequest<'command' | 'off'>): Promise<CommandResult> {
    try {
      const result = remoteCommandResultSchema.parse(await this.#peer.sendRequest(request));
      if (request.kind === 'command') await this.#mirror.refresh().catch(() => {});
      return result;
    } catch (error) {
      const uncertaintyNote = this.#peer.signal.aborted
        ? ' The command may have run there, and is not sent again.'
        : '';
      return createFailedResult(getErrorMessage(error) + uncertaintyNote, this.#peer.name);
    }
  }

  /**
   * An agent's message can arrive before its snapshot, but the agent must exist locally before it can be replied to.
   */
  async #ensureAgentsMirrored(names: readonly string[]): Promise<void> {
    const { store } = this.#context.daemon.runtime;
    const isLive = (name: string): boolean => {
      const agent = findAgent(store, `${name}:${this.#peer.name}`);
      return agent !== undefined && !agent.stoppedAt;
    };
    if (!this.#mirror.isReady || ![...new Set(names)].every(isLive)) await this.#mirror.refresh();
  }

  /** Ignores errors once the peer has disconnected. */
  #runInBackground(task: () => Promise<void>): void {
    this.#context.daemon.runInBackground(() =>
      task().catch((error) => {
        if (!this.#peer.signal.aborted) throw error;
      }),
    );
  }
}

function listSenderAgents(request: PeerRequest<'mail' | 'command'>): string[] {
  if (request.kind === 'command') return request.caller ? [request.caller] : [];
  const senders = request[batchMessagesKey].flatMap(({ from, sender_kind }) =>
    sender_kind === 'instance' ? from : [],
  );
  return [...senders, ...request.receipts.map(({ recipient }) => recipient)];
}
