// Fake `wezterm` or `zellij` executable: forwards its arguments, environment and stdin to the fake server.
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';

const [name, ...args] = process.argv.slice(2);
const { env } = process;
const { path, unreachable } = {
  wezterm: { path: env.WEZTERM_UNIX_SOCKET, unreachable: 'ERROR wezterm > failed to connect to Socket; terminating' },
  zellij: {
    path: `${env.ZELLIJ_SOCKET_DIR}/contract_version_1/${args[1]}`,
    unreachable: 'There is no active session!',
  },
}[name];

let reply = { stdout: 'zellij 0.44.1\n' };
if (args[0] !== '--version') {
  const input = args.includes('send-text') ? readFileSync(0, 'utf8') : '';
  const socket = connect(path);
  socket.write(`${JSON.stringify({ args, env, input })}\n`);
  reply = await text(socket).then(JSON.parse, () => ({ stderr: unreachable, code: 1 }));
}
process.stdout.write(reply.stdout ?? '');
process.stderr.write(reply.stderr ?? '');
process.exitCode = reply.code ?? 0;
