import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../support/test-environment.ts';
import { assertValidCall, extractHcomCalls } from './command-lines.ts';

const docs = readdirSync(join(packageRoot, 'docs')).flatMap((file) => (file.endsWith('.md') ? `docs/${file}` : []));
const pages = ['README.md', 'CHANGELOG.md', ...docs];
const readPage = (page: string) => readFileSync(join(packageRoot, page), 'utf8');
const readProse = (page: string) => readPage(page).replace(/```.*?```/gs, '');

test("the README's table links to every docs page", () => {
  const table = readPage('README.md').split('## Manual')[1];
  expect(docs.filter((page) => !table.includes(`(${page})`))).toEqual([]);
});

test('each internal link in the docs resolves to a file and heading', () => {
  const links = pages.flatMap((page) =>
    [...readProse(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([, file, anchor]) => {
      return { page, target: file ? join(dirname(page), file) : page, anchor };
    }),
  );
  const isBrokenLink = ({ target, anchor }) =>
    !existsSync(join(packageRoot, target)) || (anchor && !listAnchors(target).includes(anchor));
  expect(links.length).toBeGreaterThan(docs.length);
  expect(links.filter(isBrokenLink)).toEqual([]);
});

test('each hcom call in a shell block of the docs has a valid command and options', async () => {
  const calls = pages.flatMap((page) =>
    [...readPage(page).matchAll(/```(?:sh|bash|console)\n(.*?)```/gs)].flatMap(([, block]) =>
      // A usage line has its optional parts in brackets.
      extractHcomCalls(block.replace(/\[(--[\w-]+)\]/g, '$1')).map((args) => ({ page, args })),
    ),
  );
  const errors: string[] = [];
  for (const { page, args } of calls)
    await assertValidCall(args).catch(({ message }) => errors.push(`${page}: hcom ${args.join(' ')}: ${message}`));
  expect(calls.length).toBeGreaterThan(docs.length);
  expect(errors).toEqual([]);
});

function listAnchors(page: string) {
  return [...readProse(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}
