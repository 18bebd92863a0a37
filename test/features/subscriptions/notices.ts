import type { TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

/** Lists the texts of the notices addressed to `name`, oldest first. */
export async function listNotices(environment: TestEnvironment, name: string, from = '[hcom-events]') {
  return (await environment.listEvents('--from', from, '--mention', name)).map(({ data }) => data.text as string);
}

/** Waits for a notice that contains `text`, and returns it. */
export function waitForNotice(environment: TestEnvironment, name: string, text: string, from?: string) {
  const listAll = () => listNotices(environment, name, from);
  return waitUntil(async () => (await listAll()).findLast((one) => one.includes(text)), { describe: listAll });
}

let markerCount = 0;

/** Waits until the daemon has processed all events so far, so that a test can assert that no notice was sent. */
export async function waitForSubscriptionsProcessed(environment: TestEnvironment, ...extraArgs: string[]) {
  const name = `marker${++markerCount}`;
  await environment.hcom('events', 'sub', '--once', '--as', name, '--from', `${name}x`, ...extraArgs);
  await environment.hcom('send', '@bigboss', '--from', `${name}x`, '--', 'mark');
  await waitForNotice(environment, name, 'mark');
}

export async function createSubscription(environment: TestEnvironment, ...args: string[]) {
  return /sub-[0-9a-f]{8}/.exec(await environment.hcom('events', 'sub', ...args))?.[0] as string;
}
