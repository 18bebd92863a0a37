import type { Command } from '../../command.ts';

export const command: Command<{ readonly as?: string }> = {
  usage: ['mcp [--as NAME]'],
  summary: 'Serve the Model Context Protocol on stdin and stdout',
  details:
    'An MCP client starts this command. A client that hcom launched keeps its identity. Any other joins under a ' +
    'temporary name, or under the name in --as, which keeps its messages between runs.',
  options: [['--as <name>', 'join under this name']],
  examples: ['hcom mcp --as desk'],
  maxOperands: 0,

  async run(context, { options, callerName }) {
    const { serveStdio } = await import('../../../api/mcp/stdio.ts');
    await serveStdio(
      { runtime: context.runtime, isInDaemon: false },
      context,
      options.as ?? callerName,
      context.signal,
    );
    return 0;
  },
};
