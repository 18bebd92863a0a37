import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { join as shellWords } from 'shlex';
import type { TestEnvironment } from '../../support/test-environment.ts';
import { getInstalledPath } from './install.ts';

/** Where `.ci/install.d/clis.sh` installs Node 24 or later. */
const providedNodePath = process.env.HCOM_TEST_NODE ?? '/opt/hcom-test-node/bin/node';

/** Like `putOnPath`, for a CLI that needs a newer Node than hcom does. */
export function putOnPathWithNewerNode(environment: TestEnvironment, name: string) {
  const node = Number.parseInt(process.versions.node, 10) >= 24 ? process.execPath : providedNodePath;
  if (!existsSync(node))
    throw new Error(`${name} needs Node 24. Run the tests on it, or set HCOM_TEST_NODE to its path`);
  const command = shellWords([node, getInstalledPath(name, `.bin/${name}`)]);
  writeFileSync(join(environment.bin, name), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
}
