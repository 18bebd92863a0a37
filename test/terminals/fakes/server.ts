import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';

/** Base class of the fake terminals: panes on real ptys, and a socket that serves one JSON line per connection. */
export class FakeTerminal {
  panes = [];
  focused;
  requests = [];
  isFrozen = false;
  #sockets = new Set();
  #server = createServer(async (socket) => {
    this.#sockets.add(socket.on('error', () => {}));
    const line = await new Promise((resolve) =>
      createInterface(socket)
        .once('line', resolve)
        .on('error', () => {}),
    );
    if (this.isFrozen) return;
    const request = JSON.parse(line);
    this.requests.push(request);
    socket.end(`${JSON.stringify(await this.handleRequest(request, Buffer.byteLength(line)))}\n`);
  });

  constructor(ptys, socketPath) {
    this.ptys = ptys;
    this.socketPath = socketPath;
  }

  async listen() {
    await once(this.#server.listen(this.socketPath), 'listening');
  }

  /** Lists the panes whose pty still exists, merged with the pty's current fields. */
  async listLivePanes() {
    const ptys = await this.ptys.list();
    return this.panes.filter((pane) => ptys.has(pane.pty)).map((pane) => Object.assign(pane, ptys.get(pane.pty)));
  }

  async stop() {
    for (const socket of this.#sockets) socket.destroy();
    await Promise.all([once(this.#server.close(), 'close'), this.ptys.stop()]);
  }
}

/** A fake controlled through a CLI executable. `commands` maps each command to its flags and handler. */
export class FakeCli extends FakeTerminal {
  async handleRequest({ args, env, input }) {
    const [name, ...remainingArgs] = this.parseCommandLine(args);
    let parsed: ReturnType<typeof parseArgs>;
    try {
      const options = Object.fromEntries(this.commands[name].flags.map(toOption));
      parsed = parseArgs({ args: remainingArgs, options, allowPositionals: true });
    } catch (error) {
      return { code: 2, stderr: `error: ${error.message}` };
    }
    try {
      return { stdout: await this.commands[name].run(parsed.values, { positionals: parsed.positionals, env, input }) };
    } catch (error) {
      return { code: 1, stderr: error.message };
    }
  }
}

export function installClient(environment, name) {
  const client = join(import.meta.dirname, 'client.mjs');
  const script = `#!/bin/sh\nexec '${process.execPath}' '${client}' ${name} "$@"\n`;
  writeFileSync(join(environment.bin, name), script, { mode: 0o755 });
}

/** `name=` takes a value. */
function toOption(flag) {
  return [flag.replace('=', ''), { type: flag.endsWith('=') ? 'string' : 'boolean' }];
}
