// macOS ships bash 3.2, which no registry that CI uses has. These tests approximate it with a newer bash.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestEnvironment, packageRoot } from '../support/test-environment.ts';

const newerFeatures = [
  /\b(mapfile|readarray|coproc|BASHPID|EPOCH\w+|SRANDOM|globstar|lastpipe)\b/,
  /\b(declare|local|typeset) +-\w*[Agnlu]/,
  /\b(wait +-[nfp]|read\b[^;|&\n]* -(\w*[Ni]\b|t +\d*\.))/,
  /\$\{\w+(\[[@*]\])?(\^|,|@[a-zA-Z]\}|\[-\d|:[^}:]*: *-\d)/,
  /\|&|&>>|;;?&|\[\[ -v |\{\w+\}[<>]|%\([^)]*\)T|\$'[^']*\\u/,
];
const findNewerSyntax = (text: string) =>
  text.split('\n').filter((line) => newerFeatures.some((pattern) => pattern.test(line)));

test('the shipped shell scripts use no syntax or builtin newer than bash 3.2', () => {
  const patterns = ['bin/*', '*.tmux', 'terminals/*.sh', 'hooks/*.sh', 'tmux-plugin/*.sh'];
  const files = execFileSync('git', ['ls-files', ...patterns], { cwd: packageRoot, encoding: 'utf8' });
  const lines = files
    .split('\n')
    .flatMap((file) => (file ? findNewerSyntax(readFileSync(join(packageRoot, file), 'utf8')) : []));
  expect(files).toContain('terminals/launcher.sh');
  // The shim selects `read -N` at run time, by `BASH_VERSION`.
  expect(lines.filter((line) => !/\$_count_flag == -N \]\]; then/.test(line))).toEqual([]);
  expect(lines).not.toEqual([]);
});

test("the shim's bash 3.2 code path preserves every byte of stdin and stdout", async () => {
  const environment = createTestEnvironment();
  await environment.join('reader');
  await environment.getDaemonPid();
  const current = readFileSync(join(packageRoot, 'bin/hcom'), 'utf8');
  const old = current.replaceAll('$BASH_VERSION', '3.2.57');
  expect(old).not.toBe(current);
  const shimPath = join(environment.root, 'shim');
  writeFileSync(shimPath, old);
  // Outside its package and with no hcom on PATH, the shim cannot fall back to Node.
  const run = (args: string[], input = '') =>
    environment.start(['bash', shimPath, ...args], { input, env: { BASH_COMPAT: '32', PATH: '/usr/bin:/bin' } }).done;

  const text = `${' é\\ 日本 %s\t\n'.repeat(5000)}\n\n`;
  expect(await run(['send', '@reader'], text)).toMatchObject({ code: 0, stderr: '' });
  const { stdout } = await run(['listen', '0', '--json', '--name', 'reader']);
  expect(JSON.parse(stdout).text).toBe(text);
  expect(await run(['send', '@nobody', '--', 'hi'])).toMatchObject({ code: 1, stderr: expect.stringMatching(/\n$/) });
});
