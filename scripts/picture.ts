// npx tsx scripts/picture.ts: writes docs/dashboard.png. Requires a build and the programs of .ci/install.d.
import { join } from 'node:path';
import { installClis } from '../test/real/support/install.ts';
import { runIsolated } from '../test/real/support/isolate.ts';

const root = join(import.meta.dirname, '..');
const screenshotArgs = [join(root, 'test/app/dashboard/picture/screenshot.ts'), join(root, 'docs/dashboard.png')];

installClis();
process.exitCode = runIsolated([process.execPath, ...process.execArgv, ...screenshotArgs], root);
