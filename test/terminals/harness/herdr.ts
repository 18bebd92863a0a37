import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { callHerdr } from '../../../terminals/herdr/api.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { FakeHerdr } from '../fakes/herdr.ts';
import { Ptys } from '../fakes/ptys.ts';
import { shouldUseRealTerminal, TerminalFixture } from './terminal-fixture.ts';

export class HerdrFixture extends TerminalFixture {
  static terminal = 'herdr';
  paneVariable = 'HERDR_PANE_ID';
  socket = join(this.environment.root, 'herdr.sock');

  async launch(env) {
    if (shouldUseRealTerminal('herdr')) {
      this.spawnServer(['herdr', 'server'], { ...env, HERDR_SOCKET_PATH: this.socket });
      await waitUntil(() => this.call('ping').catch(() => false));
    } else {
      this.fake = new FakeHerdr(new Ptys(this.environment, 'herdr', env), this.socket);
      await this.fake.listen();
    }
    await this.call('workspace.create', { focus: true });
  }

  async stop() {
    await super.stop();
    if (this.fake && process.env.HCOM_TEST_HERDR_SCHEMA) await assertTrafficMatchesSchema(this.fake);
  }

  call(method, params) {
    return callHerdr(this.socket, method, params);
  }

  async getPaneInfo(pane_id) {
    return (await this.call('pane.get', { pane_id })).pane;
  }

  closeAsUser({ id }) {
    return this.call('pane.close', { pane_id: id });
  }

  async getFocusedId() {
    return (await this.call('pane.list')).panes.find((pane) => pane.focused).pane_id;
  }

  async getTitle({ id }) {
    const { label, agent_status } = await this.getPaneInfo(id);
    return `${label} ${agent_status}`;
  }

  async getTabId(id) {
    return (await this.getPaneInfo(id)).tab_id;
  }
}

/** Validates every request and reply against herdr's published JSON schema, rejecting unknown request fields. */
async function assertTrafficMatchesSchema({ requests, replies }) {
  const { default: Ajv } = await import('ajv/dist/2020.js');
  const schema = JSON.parse(readFileSync(process.env.HCOM_TEST_HERDR_SCHEMA, 'utf8'));
  for (const definition of Object.values(schema.schemas.request.$defs)) {
    if (definition.properties) definition.additionalProperties = false;
  }
  const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(schema, 'herdr');
  const matchesSchema = (kind, message) => ajv.validate(`herdr#/schemas/${kind}`, JSON.parse(JSON.stringify(message)));
  expect(requests.length).toBeGreaterThan(0);
  expect(requests.filter((request) => !matchesSchema('request', request))).toEqual([]);
  expect(replies.filter((reply) => !matchesSchema(reply.error ? 'error_response' : 'success_response', reply))).toEqual(
    [],
  );
}
