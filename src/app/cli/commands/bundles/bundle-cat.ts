import { requireBundle } from '../../../../features/bundles/bundles.ts';
import { renderBundleContents } from '../../../../features/bundles/contents.ts';
import { printUntilClosed } from '../../broken-pipe.ts';
import type { Command } from '../../command.ts';

export const command: Command = {
  usage: ['bundle cat ID'],
  summary: 'Print a bundle with all the content that it references',
  details: 'Files are read as they are now. An agent is shown only those in its workspace or the temporary directory.',
  examples: ['hcom bundle cat 3f2a'],
  maxOperands: 1,

  run(context, { operands: [id], getCaller }) {
    const { runtime, writeAndFlush } = context;
    const parts = renderBundleContents(runtime, requireBundle(runtime.store, id), getCaller(), context);
    return printUntilClosed(async () => {
      for await (const part of parts) await writeAndFlush({ stdout: part });
    });
  },
};
