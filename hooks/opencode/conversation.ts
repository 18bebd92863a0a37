import { consumeFile } from '../common/files.ts';
import { contextLimit, PluginClient } from '../common/plugin-client.ts';
import type { PluginAnswer } from '../common/plugin-protocol.ts';
import type { HookEventBody, HookMetadata } from '../hook-event.ts';
import type { Host, Options, Session } from './host.ts';
import { getDatabasePath } from './names.ts';

type ReportedEvent = HookEventBody & Partial<HookMetadata>;

/** The plugin's state for the user's open conversation and its subagents. */
export class Conversation {
  readonly client: PluginClient;
  id: string | undefined;
  /** Injected into the system prompt, so that they survive compaction. */
  instructions: string | undefined;
  /** The context that the plugin submitted to continue the latest turn. */
  continuation: string | undefined;
  readonly #host: Host;
  readonly #options: Options;
  readonly #sessions = new Map<string, Promise<Session>>();

  constructor(host: Host, options: Options) {
    this.#host = host;
    this.#options = options;
    this.client = new PluginClient(options, () => this.#wake());
  }

  /** A subagent's events get `contextLimit` 0, because messages are for its parent. */
  async report(nativeName: string, sessionId: string | undefined, report: ReportedEvent): Promise<PluginAnswer> {
    const subagent = await this.findSubagent(sessionId);
    return this.client.sendEvent({
      nativeName,
      contextLimit: 0,
      conversationId: this.id,
      directory: this.#host.directory,
      transcriptPath: getDatabasePath(this.#options.cliName, process.env),
      ...report,
      ...(subagent && { subagent, contextLimit: 0 }),
    });
  }

  async findSubagent(id: string | undefined): Promise<HookMetadata['subagent']> {
    if (id === undefined || id === this.id) return undefined;
    if (!this.#sessions.has(id)) this.#sessions.set(id, this.#fetchSession(id));
    const { parentID, agent = '' } = (await this.#sessions.get(id)) ?? {};
    return parentID ? { id, type: agent } : undefined;
  }

  async open(nativeName: string, id: string | undefined, source: 'startup' | 'resume' | 'clear'): Promise<void> {
    this.id = id;
    const { context } = await this.report(nativeName, id, { kind: 'session-start', source, contextLimit });
    this.instructions = context || this.instructions;
    const prompt = id && this.#options.promptFile && consumeFile(this.#options.promptFile);
    // Not awaited: OpenCode serves no request until its plugins have started.
    if (prompt) this.submit(prompt).catch(() => {});
  }

  /** Passes the session's agent explicitly, because OpenCode's default agent may have more permissions. */
  async submit(text: string): Promise<void> {
    const { id } = this;
    if (!id) return;
    const { agent, model } = await this.#fetchSession(id);
    const choices = { agent, model: model && { providerID: model.providerID, modelID: model.id } };
    const body = { ...choices, variant: model?.variant, parts: [{ type: 'text', text }] };
    await this.#host.client.session.promptAsync({ path: { id }, body });
  }

  showNotice(notice: string | undefined): void {
    if (notice) this.#host.client.tui.showToast({ body: { message: notice, variant: 'info' } }).catch(() => {});
  }

  async #wake(): Promise<void> {
    const { wake } = await this.report('wake', this.id, { kind: 'wake-check' });
    if (wake) await this.submit(wake);
  }

  async #fetchSession(id: string): Promise<Session> {
    return (await this.#host.client.session.get({ path: { id } }).catch(() => undefined))?.data ?? {};
  }
}
