import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTestEnvironment, parseJsonLines, type TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { startInProcessAgent } from '../workers/in-process-agent.ts';

export const formatInboxLine = (id: string, fields = {}) => `${JSON.stringify({ id, content: id, ...fields })}\n`;

/** Reads and writes the inbox directory as the agent `scribe`. */
export class InboxFixture {
  environment: TestEnvironment;
  directory: string;
  #markerCount = 0;

  constructor(environment: TestEnvironment) {
    this.environment = environment;
    this.directory = join(environment.project, '.agent-comms');
  }

  startBridge(...options: string[]) {
    return startInProcessAgent(this.environment, 'bridge', 'scribe', ...options);
  }

  getPath(owner: string) {
    return join(this.directory, `${owner}-inbox.jsonl`);
  }

  append(owner: string, text: string | Buffer) {
    appendFileSync(this.getPath(owner), text);
  }

  readJson(name: string) {
    const path = join(this.directory, name);
    return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
  }

  readReceived() {
    return existsSync(this.getPath('scribe'))
      ? parseJsonLines(readFileSync(this.getPath('scribe'), 'utf8').replace(/.*$/, ''))
      : [];
  }

  /** Waits for a line in the inbox of `scribe` whose content contains `text`. */
  waitForLine(text: string) {
    const describe = () => JSON.stringify(this.readReceived());
    return waitUntil(() => this.readReceived().find(({ content }) => content.includes(text)), { describe });
  }

  /** Returns the messages sent by `scribe`, once the bridge has read the whole inbox file of `owner`. */
  async waitForSentMessages(owner = 'luna') {
    const marker = `mark ${++this.#markerCount}`;
    this.append(owner, formatInboxLine(marker));
    const listMessages = async () => (await this.environment.listEvents('--from', 'scribe')).map(({ data }) => data);
    await waitUntil(async () => (await listMessages()).some(({ text }) => text === marker));
    return (await listMessages()).filter(({ text }) => !text.startsWith('mark '));
  }

  async waitForSentTexts(owner = 'luna') {
    return (await this.waitForSentMessages(owner)).map(({ text }) => text);
  }
}

/** Starts a bridge for `scribe`, and joins the agent `luna`. */
export async function createBridge(...options: string[]) {
  const environment = createTestEnvironment();
  await environment.join('luna');
  const inboxes = new InboxFixture(environment);
  return { environment, inboxes, bridge: await inboxes.startBridge(...options) };
}
