import { expect, onTestFinished, test } from 'vitest';
import { findFreePort } from '../app/api/http/support.ts';
import { RelayNetwork } from '../features/relay/relay-network.ts';
import { restoreFixture } from './restore-fixture.ts';

test('stored devices reconnect, and the message in the outbox is delivered once', async () => {
  const network = new RelayNetwork();
  onTestFinished(() => network.close());
  await network.startBroker();
  const [sender, boxe] = [network.createDevice('DESK'), network.createDevice('BOXE')];
  const webhookUrl = `http://127.0.0.1:${await findFreePort()}`;
  restoreFixture(sender, 'desk', { brokerUrl: network.url, webhookUrl });
  restoreFixture(boxe, 'boxe', { brokerUrl: network.url });
  await Promise.all([sender.getDaemonPid(), boxe.getDaemonPid()]);

  expect(await boxe.waitForMessages('kira')).toMatchObject([{ from: 'nova:DESK', text: 'across the relay' }]);
  await sender.waitForReceipt(46, 'delivered');
  await boxe.send('--name', 'kira', '@luna:DESK', '--', 'the other direction');
  expect((await sender.waitForMessages('luna', 4)).at(-1)).toMatchObject({
    from: 'kira:BOXE',
    text: 'the other direction',
  });
  expect(await boxe.readMessages('kira')).toEqual([]);
});
