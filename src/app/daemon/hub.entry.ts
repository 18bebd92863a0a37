import { existsSync } from 'node:fs';
import { logError } from '../../core/runtime/log.ts';
import { preparePaths } from '../../core/runtime/paths.ts';
import { runDaemon } from './serve.ts';

// Do not recreate a state directory that was deleted while the daemon was starting.
if (!existsSync(process.env.HCOM_DIR ?? '')) process.exit(0);
const paths = preparePaths(process.env, '/');
process.on('uncaughtException', (error) => {
  logError(paths, 'hub', error);
  process.exit(1);
});
await runDaemon(paths);
process.exit(0);
