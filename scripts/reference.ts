// Writes the generated pages of docs/. With --check, writes nothing, and fails if one is out of date.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { commandSections } from '../src/app/cli/registry.ts';
import { readText } from '../src/lib/fs/files.ts';
import { renderCommandReference, renderSettingsReference } from './reference-pages.ts';

const options = { check: { type: 'boolean' }, docs: { type: 'string' } } as const;
const { check, docs = join(import.meta.dirname, '../docs') } = parseArgs({ options }).values;
const pages = {
  'commands.md': await renderCommandReference(commandSections),
  'settings.md': renderSettingsReference(),
};

for (const [name, text] of Object.entries(pages)) {
  const path = join(docs, name);
  if (!check) writeFileSync(path, text);
  else if (readText(path) !== text) {
    console.error(`${path} is out of date. Run: npm run reference`);
    process.exitCode = 1;
  }
}
