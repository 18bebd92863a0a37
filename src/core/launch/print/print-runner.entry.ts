import { json } from 'node:stream/consumers';
import { preparePaths } from '../../runtime/paths.ts';
import { RuntimeContext } from '../../runtime/runtime-context.ts';
import type { PrintJob } from './launch-print-mode.ts';
import { runPrintModeAgent } from './runner.ts';

const job = (await json(process.stdin)) as PrintJob;
const runtime = new RuntimeContext(preparePaths(process.env, process.cwd()));
await runPrintModeAgent(runtime, job, process.env);
runtime.close();
