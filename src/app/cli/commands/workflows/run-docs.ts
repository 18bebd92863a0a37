import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../../../core/runtime/package.ts';
import type { Command } from '../../command.ts';

const readDocsPage = (name: string): string => readFileSync(join(packageRoot, 'docs', name), 'utf8');

const sectionReaders = {
  cli: (): string => readDocsPage('commands.md'),
  config: (): string => readDocsPage('settings.md'),
  scripts: (): string =>
    `${readDocsPage('workflows.md')}\n${/^## Options of the bundled.*/ms.exec(readDocsPage('commands.md'))?.[0]}`,
};

export const command: Command<Partial<Record<string, boolean>>> = {
  usage: ['run docs [--cli] [--config] [--scripts]'],
  summary: 'Print the reference, as Markdown',
  details: 'Without an option, all three parts are printed.',
  options: [
    ['--cli', 'every command'],
    ['--config', 'every setting'],
    ['--scripts', 'the bundled workflows, and how to write your own'],
  ],
  examples: ['hcom run docs --scripts', 'hcom run docs --cli | less'],
  maxOperands: 0,

  run({ writeStdout }, { options }) {
    const selectedSections = Object.entries(sectionReaders).filter(
      ([part]) => options[part] || Object.keys(options).length === 0,
    );
    writeStdout(selectedSections.map(([, readSection]) => readSection()).join('\n'));
    return 0;
  },
};
