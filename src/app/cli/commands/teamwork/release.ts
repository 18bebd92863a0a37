import { releaseClaims } from '../../../../features/claims/claims.ts';
import { runIdempotently } from '../../../../store/idempotency-keys.ts';
import { formatReleasedClaims } from '../../../output/claims.ts';
import { parseClaimOperands } from '../../claim-operands.ts';
import type { Command } from '../../command.ts';

export const command: Command = {
  usage: ['release [PATH|GLOB…]'],
  summary: 'Release claims',
  details:
    "It releases the caller's claims at or under each path, or all of them without a path. In the user's shell, a " +
    "path releases any agent's claims.",
  examples: ['hcom release', 'hcom release src/api'],

  run(context, invocation) {
    const { runtime, writeStdout, requestId } = context;
    const patterns = parseClaimOperands(context, invocation);
    const releasedClaims = runIdempotently(runtime.store, requestId, () =>
      releaseClaims(runtime.store, invocation.getCaller(), patterns),
    );
    writeStdout(formatReleasedClaims(releasedClaims));
    return 0;
  },
};
