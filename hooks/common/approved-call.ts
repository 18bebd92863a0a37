import { formatCalls, parseLiteralCalls } from './literal-calls.ts';

/**
 * For CLIs whose permission rules cannot match a subcommand. If `commandLine` only calls `approvedCommands` of hcom,
 * returns it requoted so that the shell expands nothing. Otherwise returns undefined.
 */
export function normalizeApprovedCommand(commandLine: string, approvedCommands: readonly string[]): string | undefined {
  const calls = parseLiteralCalls(commandLine);
  const isApproved = calls?.every(({ args }) =>
    approvedCommands.some((command) => command.split(' ').every((word, index) => args[index] === word)),
  );
  return calls && isApproved ? formatCalls(calls, ['hcom']) : undefined;
}
