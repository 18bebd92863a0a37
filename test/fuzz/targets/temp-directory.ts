import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** For the parsers that read files. */
export const tempDirectory = mkdtempSync(join(tmpdir(), 'hcom-fuzz-'));

export function removeTempDirectory() {
  rmSync(tempDirectory, { recursive: true });
}
