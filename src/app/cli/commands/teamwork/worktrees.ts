import { relative } from 'node:path';
import {
  inspectWorktree,
  listReasonsToKeep,
  removeWorktree,
  type Worktree,
} from '../../../../features/worktrees/inspect-worktrees.ts';
import { type Repository, readRepository } from '../../../../features/worktrees/repository.ts';
import { getErrorMessage } from '../../../../lib/errors.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import { formatTable } from '../../../../lib/text/table.ts';
import { createChoiceParser, parseOperand } from '../../../input/value-parsers.ts';
import type { Command } from '../../command.ts';
import type { CommandContext } from '../../context.ts';

export const command: Command<{ json?: boolean }> = {
  usage: ['worktrees [--json]', 'worktrees prune'],
  summary: 'Show the worktrees that --worktree created in this repository, or remove the finished ones',
  details:
    'prune removes only a worktree that no agent uses, with no changes and no commit that the main checkout lacks.',
  options: [['--json', 'print the list as JSON']],
  examples: ['hcom worktrees', 'git merge hcom/luna && hcom worktrees prune'],
  maxOperands: 1,

  async run(context, { options, operands: [actionOperand = 'list'] }) {
    const { runtime, cwd, writeStdout } = context;
    const action = parseOperand(actionOperand, createChoiceParser('list', 'prune'));
    const repository = await readRepository(cwd);
    const worktrees: Worktree[] = [];
    for (const checkout of repository.worktrees)
      worktrees.push(await inspectWorktree(runtime.store, repository, checkout));
    const rows = worktrees.map((worktree) => [
      relative(cwd, worktree.path) || '.',
      worktree.branch ?? '(detached)',
      listReasonsToKeep(worktree).join(', ') || 'clean and merged',
    ]);
    if (options.json && action === 'list') writeStdout(`${stringifySorted(worktrees.map(toWorktreeJson))}\n`);
    else if (worktrees.length === 0) writeStdout('No worktrees. Launch an agent with --worktree to give it one.\n');
    else if (action === 'list') writeStdout(formatTable([['DIRECTORY', 'BRANCH', 'STATE'], ...rows]));
    else return pruneWorktrees(context, repository, worktrees);
    return 0;
  },
};

function toWorktreeJson({ path, branch, activeAgents, isClean, isMerged }: Worktree): object {
  return {
    path,
    branch: branch ?? null,
    agents: activeAgents.map(({ name }) => name),
    clean: isClean,
    merged: isMerged,
  };
}

async function pruneWorktrees(
  { writeStdout, writeStderr }: CommandContext,
  repository: Repository,
  worktrees: readonly Worktree[],
): Promise<number> {
  let exitCode = 0;
  for (const worktree of worktrees) {
    const reasons = listReasonsToKeep(worktree);
    try {
      if (reasons.length === 0) await removeWorktree(repository, worktree);
      writeStdout(
        reasons.length === 0 ? `Removed ${worktree.path}\n` : `Kept ${worktree.path}: ${reasons.join(', ')}\n`,
      );
    } catch (error) {
      writeStderr(`Error: ${getErrorMessage(error)}\n`);
      exitCode = 1;
    }
  }
  return exitCode;
}
