import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { decodeToken } from '../../../src/features/relay/invitation.ts';
import { createCertificate } from '../../app/api/http/certificate.ts';
import { findFreePort } from '../../app/api/http/support.ts';
import { extractToken, RelayNetwork, type TestDevice } from './relay-network.ts';

const network = new RelayNetwork();
const urls: Record<string, string> = {};
const password = ['--password', 'open-sesame'];
let settings: string[];
let ca: string;
let home: TestDevice;
let work: TestDevice;

beforeAll(async () => {
  const { cert, key, ...authority } = createCertificate(network.environment);
  ca = authority.ca;
  const passwords = join(network.environment.root, 'passwords');
  execFileSync('mosquitto_passwd', ['-b', '-c', passwords, 'hcom', 'open-sesame'], { env: network.environment.env });
  const tls = [`certfile ${cert}`, `keyfile ${key}`];
  const websockets = ['protocol websockets', 'socket_domain ipv4'];
  settings = [`password_file ${passwords}`];
  for (const [scheme, lines] of Object.entries({ mqtts: tls, ws: websockets, wss: [...websockets, ...tls] })) {
    const port = await findFreePort();
    urls[scheme] = `${scheme}://127.0.0.1:${port}${scheme === 'mqtts' ? '' : '/mqtt'}`;
    settings.push(`listener ${port} 127.0.0.1`, ...lines);
  }
  await network.startBroker(settings);
  [home, work] = [network.createDevice('HOME'), network.createDevice('WORK')];
  home.env.HCOM_DIR = home.createDirectory('project/.hcom');
  await work.join('luna');
});
afterAll(() => network.close());

const createRelay = (url: string, ...args: string[]) =>
  home.run(['relay', 'new', '--broker', url, '--as', 'HOME', ...args]);

test.each(['mqtts', 'wss'])('%s:// checks the certificate, its host and the password', async (scheme) => {
  const url = urls[scheme];
  expect((await createRelay(url, ...password)).stderr).toMatch(/is not trusted.*--ca/);
  expect((await createRelay(url.replace('127.0.0.1', 'localhost'), '--ca', ca, ...password)).stderr).toContain(
    'is for another host',
  );
  expect((await createRelay(url, '--ca', ca, '--password', 'wrong')).stderr).toContain(
    'refused the user name or password',
  );
  expect(await home.getRelayStatus()).toMatchObject({ configured: false });
});

test('--ca is rejected for a broker without TLS, and a protocol mismatch is reported', async () => {
  expect((await createRelay(urls.ws, '--ca', ca, ...password)).stderr).toContain('--ca is for a broker with mqtts://');
  expect((await createRelay(urls.mqtts.replace('mqtts', 'ws'), ...password)).stderr).toContain(
    'cannot connect to ws://',
  );
  expect(await home.getRelayStatus()).toMatchObject({ configured: false });
});

test.each(['mqtts', 'ws', 'wss'])(
  '%s:// relays messages and files across a broker restart, and detects a disconnect',
  async (scheme) => {
    const { stdout } = await createRelay(urls[scheme], ...password, ...(scheme === 'ws' ? [] : ['--ca', ca]));
    expect(await work.run(['relay', 'connect', '--as', 'WORK', ...password], { input: stdout })).toMatchObject({
      code: 0,
    });
    await home.waitForAgent('luna:WORK', (row) => row.description !== 'unreachable');
    const content = randomBytes(20_000);
    writeFileSync(join(home.project, 'big.bin'), content);
    await network.killBroker();
    await home.send('@luna:WORK', '--attach', 'big.bin', '--', `over ${scheme}`);
    await network.startBroker(settings);
    const [{ text, attachments }] = await work.waitForMessages('luna');
    expect(text).toBe(`over ${scheme}`);
    expect(readFileSync(attachments[0].path).equals(content)).toBe(true);
    await work.hcom('relay', 'off');
    await home.waitForReachableDevices(0);
  },
);

test('the key is stored in one private file outside HCOM_DIR, and no output shows it or the password', async () => {
  const { stdout } = await createRelay(urls.mqtts, '--ca', ca, ...password);
  const secret = decodeToken(extractToken(stdout)).key;
  const filesWithKey = readdirSync(home.root, { recursive: true, encoding: 'utf8' })
    .map((name) => join(home.root, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path).includes(secret));
  expect(filesWithKey).toEqual([expect.stringContaining(join(home.home, '.hcom/relay/'))]);
  expect(statSync(filesWithKey[0]).mode & 0o777).toBe(0o600);
  const outputs = await Promise.all(
    [['status', '--json'], ['config', '--json'], ['relay']].map((args) => home.hcom(...args)),
  );
  expect([secret, 'open-sesame', 'hcom1_'].filter((text) => outputs.join().includes(text))).toEqual([]);
});
