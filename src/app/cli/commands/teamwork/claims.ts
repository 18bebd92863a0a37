import { resolveDisplayName } from '../../../../core/agents/names.ts';
import { formatPathPattern } from '../../../../features/claims/path-pattern.ts';
import { formatAge, toSingleLine } from '../../../../lib/text/format.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import { formatTable } from '../../../../lib/text/table.ts';
import { listActiveClaims } from '../../../../store/claims.ts';
import { formatTimestamp } from '../../../../store/events.ts';
import type { Command } from '../../command.ts';

export const command: Command<{ json?: boolean }> = {
  usage: ['claims [--json]'],
  summary: 'List the claims and their holders',
  options: [['--json', 'print JSON']],
  examples: ['hcom claims'],
  maxOperands: 0,

  run({ runtime: { store }, writeStdout }, { options }) {
    const claims = listActiveClaims(store);
    const fields = claims.map((claim) => ({
      holder: claim.holder,
      pattern: formatPathPattern(claim),
      reason: claim.reason,
      expires_at: formatTimestamp(claim.expiresAt),
    }));
    const rows = claims.map((claim) => [
      resolveDisplayName(store, claim.holder),
      formatAge(claim.expiresAt - Date.now()),
      toSingleLine(formatPathPattern(claim), 500),
      claim.reason,
    ]);
    if (options.json) writeStdout(`${stringifySorted(fields)}\n`);
    else writeStdout(rows.length > 0 ? formatTable([['HOLDER', 'LEFT', 'FILES', 'REASON'], ...rows]) : 'No claims.\n');
    return 0;
  },
};
