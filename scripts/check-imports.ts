// Usage: tsx scripts/check-imports.ts [ROOT]. Prints each violation of import-rules.ts, and exits with 1 if there is any.
import { join } from 'node:path';
import { readImports } from './import-graph.ts';
import { checkedDirectories, findViolations } from './import-rules.ts';

const root = process.argv[2] ?? join(import.meta.dirname, '..');
const violations = findViolations(readImports(root, checkedDirectories));
for (const violation of violations) console.error(violation);
if (violations.length > 0) process.exitCode = 1;
