import { dispatchCommand } from './dispatch.ts';
import { createProcessContext } from './process-context.ts';

const context = createProcessContext();
void dispatchCommand(context).then(async (exitCode) => {
  await context.close();
  process.exit(exitCode);
});
