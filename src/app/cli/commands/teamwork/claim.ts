import { acquireClaims, defaultClaimTtlMs } from '../../../../features/claims/claims.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { parseDurationMs } from '../../../input/value-parsers.ts';
import { formatAcquiredClaims } from '../../../output/claims.ts';
import { parseClaimOperands } from '../../claim-operands.ts';
import type { Command } from '../../command.ts';

interface Options {
  readonly ttl?: number;
  readonly reason?: string;
}

export const command: Command<Options> = {
  usage: ['claim PATH|GLOB… [OPTIONS]'],
  summary: "Block other agents' edit tools from changing files",
  details:
    'A claim on a directory covers everything under it. A claim ends with hcom release, when its --ttl expires, ' +
    'or when its holder stops; claim again to renew it. Writes by shell commands are not covered.',
  options: [
    ['--ttl <time>', 'how long to hold them, such as 15m (default 1h)', parseDurationMs],
    ['--reason <text>', 'the reason shown to a blocked agent'],
  ],
  examples: ["hcom claim src/api 'test/api/*.ts' --ttl 30m --reason 'renaming the routes'"],

  run(context, invocation) {
    const { ttl = defaultClaimTtlMs, reason = '' } = invocation.options;
    const patterns = parseClaimOperands(context, invocation);
    if (patterns.length === 0)
      throw new HcomError('specify the files, directories or globs to claim. See: hcom claims');
    const newClaims = acquireClaims(context.runtime.store, invocation.getCaller(), patterns, { ttlMs: ttl, reason });
    context.writeStdout(formatAcquiredClaims(newClaims, ttl));
    return 0;
  },
};
