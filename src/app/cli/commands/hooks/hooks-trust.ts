import type { Caller } from '../../../../core/agents/caller.ts';
import { type Approval, listStateApprovals } from '../../../../core/runtime/trust-approvals.ts';
import { listUserHookApprovals } from '../../../../features/user-hooks/approvals.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { isDescendantProcess } from '../../../../lib/process/process-table.ts';
import { formatCount } from '../../../../lib/text/format.ts';
import { listLiveAgents } from '../../../../store/agents.ts';
import type { Command } from '../../command.ts';
import type { CommandContext } from '../../context.ts';

const maxShownLines = 200;

export const command: Command<{ readonly dryRun?: boolean }> = {
  usage: ['hooks trust [--dry-run]'],
  summary: "Let this project's hooks, scripts and command settings run",
  details:
    "It shows and trusts the project's hook files and their scripts and, if HCOM_DIR is not ~/.hcom, that " +
    "directory's hooks, scripts, env file and command settings. A file is no longer trusted once it changes. Only " +
    'the user can grant trust.',
  options: [['--dry-run', 'show what would be trusted, and trust nothing']],
  examples: ['hcom hooks trust --dry-run', 'hcom hooks trust'],
  maxOperands: 0,

  async run(context, { options, getCaller }) {
    if (!options.dryRun && isCalledByAgent(context, getCaller())) {
      throw new HcomError('an agent cannot grant trust. Ask @bigboss to run this in their own shell: hcom hooks trust');
    }
    const allApprovals = [
      ...listStateApprovals(context.runtime),
      ...(await listUserHookApprovals(context.runtime.paths, context.cwd)),
    ];
    const approvals = [...new Map(allApprovals.map((approval) => [approval.title, approval])).values()];
    if (approvals.length === 0) {
      context.writeStdout('Nothing needs to be trusted.\n');
      return 0;
    }
    context.writeStdout(approvals.map(formatApproval).join(''));
    const items = formatCount(approvals.length, 'item');
    if (options.dryRun) {
      context.writeStdout(`To trust ${items}: hcom hooks trust\n`);
      return 0;
    }
    for (const approval of approvals) approval.grant();
    context.writeStdout(`Trusted ${items}. An item that changes must be trusted again.\n`);
    return 0;
  },
};

/** Also checks the process ancestry, because an agent can unset its environment variables. */
function isCalledByAgent({ runtime, pid }: CommandContext, { agent, host, tool }: Caller): boolean {
  if (agent || host || tool) return true;
  return listLiveAgents(runtime.store).some(
    ({ process, kind }) => process && kind !== 'remote' && isDescendantProcess(pid, process.pid),
  );
}

function formatApproval({ title, text }: Approval): string {
  const lines = text.includes('\0') ? ['(not text)'] : text.trimEnd().split(/\r?\n/);
  const truncationNote =
    lines.length > maxShownLines ? [`(and ${formatCount(lines.length - maxShownLines, 'more line')})`] : [];
  const body = [...lines.slice(0, maxShownLines), ...truncationNote].map(
    (line) => `  │ ${escapeControlCharacters(line)}\n`,
  );
  return `${escapeControlCharacters(title)}\n${body.join('')}\n`;
}

/** Escapes control and bidirectional characters, with which a file could hide lines from the user reviewing it. */
function escapeControlCharacters(text: string): string {
  return text.replace(
    /(?!\t)[\p{Cc}\p{Bidi_Control}]/gu,
    (character) => `\\u{${character.charCodeAt(0).toString(16)}}`,
  );
}
