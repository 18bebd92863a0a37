import { readFileSync } from 'node:fs';
import { decodeBody } from '../../../../core/messaging/body.ts';
import { runKeyBinding } from '../../../dashboard/bindings.ts';
import type { DashboardOptions } from '../../../dashboard/dashboard.ts';
import type { StandaloneDialogOptions } from '../../../dashboard/standalone-dialog.ts';
import { createChoiceParser } from '../../../input/value-parsers.ts';
import type { Command } from '../../command.ts';
import type { CommandContext } from '../../context.ts';
import { command as listCommand } from '../agents/list.ts';

interface Options extends Omit<DashboardOptions, 'handleKey'>, Partial<StandaloneDialogOptions> {
  readonly newTerminal?: boolean;
}

export const command: Command<Options> = {
  usage: ['[dashboard] [OPTIONS]'],
  summary: 'Monitor and control all agents',
  details: 'Press ? for its keys. Without a terminal, it prints the list of agents.',
  options: [
    ['--new-terminal', 'open it in a new pane or window'],
    ['--tool <cli>', 'the CLI that the spawn form offers first'],
    ['--popup', 'close after focusing an agent, and on Escape'],
    ['--only <dialog>', 'show one dialog alone: spawn, write or kill', createChoiceParser('spawn', 'write', 'kill')],
    ['--quote <path>', "with --only write: send this file's text after what is typed"],
  ],
  examples: ['hcom', 'hcom --new-terminal', 'hcom dashboard --only spawn'],
  maxOperands: 0,

  async run(context, invocation) {
    const { options } = invocation;
    if (options.newTerminal || context.isStdinTerminal) context.requireOwnProcess();
    if (options.newTerminal) {
      const { openInNewTerminal } = await import('../../../dashboard/new-terminal.ts');
      await openInNewTerminal(context.runtime, context);
    } else if (context.isStdinTerminal && process.stdout.isTTY && context.env.TERM !== 'dumb') {
      await showDashboard(context, options);
    } else return listCommand.run(context, { ...invocation, options: {} });
    return 0;
  },
};

async function showDashboard(context: CommandContext, { only, quote: path, ...options }: Options): Promise<void> {
  const { runtime, signal } = context;
  const { runApp } = await import('../../../dashboard/display/run-app.ts');
  if (only) {
    const { createStandaloneDialog } = await import('../../../dashboard/standalone-dialog.ts');
    const quote = path && decodeBody(readFileSync(path), path);
    return runApp((stage) => createStandaloneDialog(runtime, context, stage, { ...options, only, quote }), signal);
  }
  const { Dashboard } = await import('../../../dashboard/dashboard.ts');
  return runApp((stage) => new Dashboard(runtime, context, stage, { ...options, handleKey: runKeyBinding }), signal);
}
