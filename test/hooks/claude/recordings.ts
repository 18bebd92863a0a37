import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { AgentCli, Screen, Usage } from '../../../hooks/index.ts';

const readFixture = (cli: AgentCli, path: string) => readFileSync(getFixturePath(cli, path), 'utf8');

export const getFixturePath = (cli: AgentCli, path: string) =>
  join(import.meta.dirname, '..', cli.name, 'fixtures', path);
export const loadRecordedPayload = (cli: AgentCli, name: string) => JSON.parse(readFixture(cli, `hooks/${name}.json`));

export function loadRecordedScreen(cli: AgentCli, name: string): Screen {
  const rows = readFixture(cli, `screens/${name}.ansi`).replace(/\n$/, '').split('\n');
  return { rows, ...JSON.parse(readFixture(cli, 'screens/index.json'))[name] };
}

export const idleScreen = (draft = '', failure?: string) => ({ view: 'prompt', draft, isBusy: false, failure });
export const busyScreen = (draft = '') => ({ view: 'prompt', draft, isBusy: true });
export const dialogScreen = (name: string) => ({ view: 'dialog', name });
export const unknownScreen = { view: 'unknown' };

/** Tests `cli.parseScreen` on every recorded screen, in the capture formats of tmux and other terminals. */
export function testScreens(cli: AgentCli, expectedScreens: Record<string, object>) {
  test('every recorded screen has an expected result', () => {
    expect(Object.keys(expectedScreens).sort()).toEqual(
      Object.keys(JSON.parse(readFixture(cli, 'screens/index.json'))).sort(),
    );
  });

  describe.each(Object.entries(expectedScreens))('%s', (name, expected) => {
    const screen = loadRecordedScreen(cli, name);
    const mapRows = (change: (row: string) => string) => ({ ...screen, rows: screen.rows.map(change) });

    test('as captured by tmux', () => expect(cli.parseScreen(screen)).toEqual(expected));

    test('with neither cursor nor title', () => {
      expect(cli.parseScreen({ rows: screen.rows, width: screen.width })).toEqual(expected);
    });

    test.each(['38:2::2:7:0', '38:5:2', '38;2;2;7;0'])('with colours written as %s', (colour) => {
      expect(cli.parseScreen(mapRows((row) => row.replace(/38;5;\d+/g, colour)))).toEqual(expected);
    });

    test('with each SGR attribute reset individually', () => {
      expect(cli.parseScreen(mapRows((row) => row.replace(/\[0(?=[;m])/g, '[22;23;27;39')))).toEqual(expected);
    });
  });
}

export async function collectItems<Item>(items: AsyncIterable<Item>) {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

export function parsePrintFixture(cli: AgentCli, name: string, previousUsage?: Usage) {
  const lines = ['a warning', ...readFixture(cli, `print/${name}.jsonl`).split('\n')];
  const outputs = lines.map(cli.print.createReader('/home/user/project', previousUsage));
  return { events: outputs.flatMap((output) => output.events), usage: outputs.find((output) => output.usage)?.usage };
}
