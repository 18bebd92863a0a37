import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

const probePath = join(import.meta.dirname, '../fixtures/probe.mjs');
let probeCount = 0;

/** `HCOM_TEST_REAL=wezterm,herdr,zellij` selects the real terminals instead of their fakes. */
export function shouldUseRealTerminal(name) {
  return process.env.HCOM_TEST_REAL?.split(',').includes(name);
}

/** Creates a program that records its arguments, environment and input. */
export function createProbe(
  environment,
  { args = [], env = {}, directory = environment.project, title = 'probe' } = {},
) {
  const recordPath = join(environment.createDirectory('probes'), String(probeCount++));
  return {
    program: {
      argv: [process.execPath, probePath, recordPath, ...args],
      directory,
      env: { ...environment.env, ...env },
      title,
    },
    waitForStart: () => waitUntil(() => existsSync(recordPath) && JSON.parse(readFileSync(recordPath, 'utf8'))),
    readInput: () => readFileSync(`${recordPath}.input`, 'utf8'),
    deleteRecord: () => rmSync(recordPath, { force: true }),
  };
}

/**
 * A running terminal with one pane, which contains the caller. A subclass implements `launch(env)` and these user
 * actions, using the terminal's own CLI: `closeAsUser(pane)`, `getFocusedId()`, `getTitle(pane)` and `getTabId(id)`.
 */
export class TerminalFixture {
  constructor(environment = new TestEnvironment()) {
    this.environment = environment;
    this.callerProbe = createProbe(environment);
    this.shell = join(environment.createDirectory('shells'), `caller-${probeCount}`);
    const command = this.callerProbe.program.argv.map((word) => `'${word}'`).join(' ');
    writeFileSync(this.shell, `#!/bin/sh\nexec ${command}\n`, { mode: 0o755 });
  }

  async start() {
    this.callerProbe.deleteRecord();
    await this.launch({ ...this.environment.env, SHELL: this.shell, SERVER_ONLY: 'stale' });
    const { env, pid } = await this.callerProbe.waitForStart();
    const { SERVER_ONLY: _, ...callerEnv } = env;
    this.terminalContext = {
      env: { ...callerEnv, SHELL: '/bin/bash' },
      pid,
      runDirectory: join(this.environment.root, 'run'),
    };
    return this;
  }

  async restart() {
    await this.stop();
    await this.start();
  }

  async close() {
    await this.stop();
    await this.environment.close();
  }

  /** Runs one of the terminal's own commands in the caller's environment. */
  async run(...argv) {
    const { code, stdout, stderr } = await this.environment.start(argv, { env: this.terminalContext?.env }).done;
    if (code !== 0) throw new Error(`${argv.join(' ')} exited ${code}\n${stdout}${stderr}`);
    return stdout;
  }

  /** Runs `hcom ARGS`, which must succeed, as if it were typed in the terminal. */
  hcom(...args) {
    return this.run('hcom', ...args);
  }

  /** Starts the terminal's server as a child process, so that it can be suspended and killed by pid. */
  spawnServer([program, ...args], env) {
    const child = spawn(program, args, { env, cwd: this.environment.project, stdio: 'ignore' });
    this.pid = child.pid;
    this.exited = once(child, 'exit');
  }

  setFrozen(isFrozen) {
    if (this.fake) this.fake.isFrozen = isFrozen;
    else process.kill(this.pid, isFrozen ? 'SIGSTOP' : 'SIGCONT');
  }

  async stop() {
    if (this.fake) return this.fake.stop();
    this.setFrozen(false);
    process.kill(this.pid);
    await this.exited;
  }
}
