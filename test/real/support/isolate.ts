import { spawnSync } from 'node:child_process';

// The inner namespace drops root, because some CLIs behave differently as root.
const loopbackOnly = [
  ...['unshare', '--map-root-user', '--net', 'sh', '-c'],
  'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec unshare --map-user=1000 --map-group=1000 "$@"',
  'sh',
];

/** Runs `argv` in a loopback-only network namespace, if one can be created. Returns the exit code. */
export function runIsolated(argv: string[], cwd: string) {
  const canIsolate = spawnSync('env', [...loopbackOnly, 'true']).status === 0;
  if (!canIsolate) console.warn('Cannot create a network namespace, so the CLIs run with access to the host network.');
  const [program = '', ...args] = [...(canIsolate ? loopbackOnly : []), ...argv];
  return spawnSync(program, args, { cwd, stdio: 'inherit' }).status ?? 1;
}
