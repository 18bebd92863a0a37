import { quote } from 'shlex';
import { agentClis } from '../../../hooks/index.ts';
import { identityVariables } from '../../core/agents/caller.ts';
import { configKeys, getVariableName } from '../../core/runtime/config/keys.ts';
import { getAddressPath } from '../../core/runtime/daemon-address.ts';
import type { Paths } from '../../core/runtime/paths.ts';
import { writeFileAtomic } from '../../lib/fs/files.ts';
import { getCurrentProcess, getPidNamespace } from '../../lib/process/process-table.ts';

/** The shim sends `clientToken`, the daemon replies with `serverToken`, and the request then includes `requestKey`. */
export interface HandshakeSecrets {
  readonly clientToken: string;
  readonly serverToken: string;
  readonly requestKey: string;
}

/** The shim sends this command's stdin with the request, which saves each hook call a round trip. */
const hookCommand = 'hook';

/**
 * The environment variables that the shim forwards to the daemon. Each one adds latency, so hooks and other commands
 * have separate lists. Other settings affect only commands that run in their own process.
 */
const commonVariableNames = [
  'HCOM_PROCESS_ID',
  ...configKeys.filter(({ isPerAgent }) => isPerAgent).map(getVariableName),
];
const hookVariableNames = [...new Set(agentClis.flatMap((cli) => cli.hooks?.variables ?? []))];
const commandVariableNames = [...new Set(['TMPDIR', 'HCOM_REMOTE_COMMAND', ...identityVariables])];
const separator = '\x1f';

/**
 * Writes the address file, a bash script that the shim sources. It expands all variables in one word, which is ten
 * times faster than a loop.
 */
export function publishAddress(
  paths: Paths,
  port: number,
  { clientToken, serverToken, requestKey }: HandshakeSecrets,
): void {
  const formatExpansion = (names: readonly string[]): string => names.map((name) => `$${name}${separator}`).join('');
  const lines = [
    `_port=${port} _knock=${clientToken} _answer=${serverToken} _key=${requestKey} _served=${quote(paths.state)}`,
    `_wanted=${formatExpansion(commonVariableNames)}`,
    `[[ $1 == ${hookCommand} ]] && _is_eager=1 _wanted+=${formatExpansion(hookVariableNames)} && return`,
    `_wanted+=${formatExpansion(commandVariableNames)}`,
    `#${JSON.stringify({ ...getCurrentProcess(), pidNamespace: getPidNamespace() })}`,
  ];
  writeFileAtomic(getAddressPath(paths), `${lines.join('\n')}\n`, { symlink: 'replace', isTransient: true });
}

/** Parses the shim's `_wanted` field. Returns undefined if a value contains `separator`, which makes it ambiguous. */
export function parseForwardedVariables(
  command: string | undefined,
  joinedValues: string,
): Record<string, string> | undefined {
  const names = [...commonVariableNames, ...(command === hookCommand ? hookVariableNames : commandVariableNames)];
  const values = joinedValues.split(separator).slice(0, -1);
  if (values.length > names.length) return undefined;
  const variables: Record<string, string> = {};
  for (const [index, value] of values.entries()) if (value !== '') variables[String(names[index])] = value;
  return variables;
}
