import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createTestEnvironment, type TestEnvironment } from '../../support/test-environment.ts';
import type { Dialect } from '../model/dialect.ts';
import { ScriptedModel } from '../model/model.ts';
import { closePanes } from './close-panes.ts';
import { getInstalledPath } from './install.ts';

/** How to run one agent CLI against the scripted model. */
export interface RealCli {
  /** The name in `hcom NAME`, and of the directory in `test/real/clis`. */
  name: string;
  dialect: Dialect;
  /** Puts the CLI on the environment's `PATH`, configured offline, with a dummy key and the project trusted. */
  prepare(environment: TestEnvironment, modelUrl: string): void | Promise<void>;
}

export const dummyKey = 'dummy-key-for-the-scripted-model';

/** Creates an environment inside its private tmux, in which `clis` use one scripted model. It closes with the test. */
export function createRealEnvironment(...clis: RealCli[]) {
  return prepareRealClis(createTestEnvironment(), ...clis);
}

/** Like `createRealEnvironment`, for an `environment` that the caller closes. */
export async function prepareRealClis(environment: TestEnvironment, ...clis: RealCli[]) {
  const model = await new ScriptedModel(clis.map((cli) => cli.dialect)).start();
  environment.onClose(() => model.close());
  for (const cli of clis) await cli.prepare(environment, model.url);
  await enterTmux(environment);
  environment.onClose(() => closePanes(environment));
  return { environment, model };
}

/** Also raises the launch timeout, so that a launch waits for its agents on a loaded machine. */
function enterTmux(environment: TestEnvironment) {
  environment.env.HCOM_LAUNCH_TIMEOUT = '120';
  return environment.enterTmux();
}

export function putOnPath(environment: TestEnvironment, name: string, executable = name) {
  symlinkSync(getInstalledPath(name, `.bin/${executable}`), join(environment.bin, executable));
}

/** Writes a string `content` verbatim and any other value as JSON, creating parent directories. */
export function writeTestFile(path: string, content: unknown) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content, null, 2));
}
