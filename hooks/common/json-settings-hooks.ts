// The hooks that `hcom hooks add` installs in a CLI's JSON settings.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { quote } from 'shlex';
import type { SettingsHooks, SettingsRequest } from '../settings-hooks.ts';
import { writeFileIfChanged } from './files.ts';
import type { HookEntries } from './hook-directory.ts';
import { addEntries, hasEntries, removeEntries, type SettingsEntry } from './json-settings.ts';

interface JsonSettingsHooksOptions {
  readonly cliName: string;
  getSettingsPath(request: SettingsRequest): string;
  /** Builds the `hooks.EVENT` entries that run the shell `command`. */
  buildHooks(command: string): HookEntries;
  /** Builds the `permissions.allow` entry that pre-approves the hcom subcommand `command`. */
  buildAllowRule?(command: string): string;
}

const guardName = 'hcom-joined-hook.sh';

export function createJsonSettingsHooks({
  cliName,
  getSettingsPath,
  buildHooks,
  buildAllowRule,
}: JsonSettingsHooksOptions): SettingsHooks {
  const buildEntries = ({ cliDirectory }: SettingsRequest): SettingsEntry[] => {
    const guard = quote(join(cliDirectory, guardName));
    // Sourced, so that the shim's parent process is the CLI. If the script has been deleted, the hook is a no-op.
    const byEvent = buildHooks(`[ -r ${guard} ] || exit 0; . ${guard}`);
    return Object.entries(byEvent).map(([name, value]) => ({ list: ['hooks', name], value, sign: guardName }));
  };
  const getUndoRecordPath = (request: SettingsRequest): string =>
    join(
      request.cliDirectory,
      `added-${createHash('sha256').update(getSettingsPath(request)).digest('hex').slice(0, 16)}.json`,
    );
  return {
    async getStatus(request) {
      const path = getSettingsPath(request);
      return { path, isInstalled: hasEntries(path, buildEntries(request)) };
    },
    async add(request) {
      const path = getSettingsPath(request);
      const rules = buildAllowRule ? request.approvedCommands.map(buildAllowRule).map(toRuleEntry) : [];
      const isChanged = addEntries(path, [...buildEntries(request), ...rules], getUndoRecordPath(request));
      writeFileIfChanged(join(request.cliDirectory, guardName), buildGuardScript(cliName, request.shimPath));
      return { path, isChanged };
    },
    async remove(request) {
      const path = getSettingsPath(request);
      return { path, isChanged: removeEntries(path, buildEntries(request), getUndoRecordPath(request)) };
    },
  };
}

function toRuleEntry(rule: string): SettingsEntry {
  return { list: ['permissions', 'allow'], value: rule, sign: JSON.stringify(rule) };
}

/**
 * Searches the whole payload for a joined conversation's id: its field differs by CLI, and extraction in `sh` is slow.
 */
function buildGuardScript(cliName: string, shimPath: string): string {
  return `# Forwards a hook call to hcom only for a conversation that has joined. A launched agent has its own hooks.
[ -z "\${HCOM_PROCESS_ID-}" ] || exit 0
set -- "$HOME"/.hcom/joined/*
[ -e "$1" ] || exit 0
payload=$(cat)
for marker; do shift; set -- "$@" -e "\\"\${marker##*/}\\""; done
grep -qF "$@" <<END || exit 0
$payload
END
export HOOK_FRONT=${quote(shimPath)}
exec "$HOOK_FRONT" hook ${cliName} <<END
$payload
END
`;
}
