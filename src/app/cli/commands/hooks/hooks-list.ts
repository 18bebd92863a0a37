import { dirname } from 'node:path';
import { checkpointHookName } from '../../../../features/user-hooks/built-in/checkpoint.ts';
import { builtInHooks } from '../../../../features/user-hooks/built-in/registry.ts';
import { listUserHookFiles } from '../../../../features/user-hooks/config-paths.ts';
import { loadUserHooks } from '../../../../features/user-hooks/load-hooks.ts';
import { getQueueKey } from '../../../../features/user-hooks/queue.ts';
import { ScriptTrustChecker } from '../../../../features/user-hooks/script-trust.ts';
import { isBatched, type Trigger, triggers, type UserHook } from '../../../../features/user-hooks/user-hook.ts';
import { toSingleLine } from '../../../../lib/text/format.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import { formatTable } from '../../../../lib/text/table.ts';
import { countHookJobs } from '../../../../store/hook-jobs.ts';
import type { Store } from '../../../../store/store.ts';
import type { Command } from '../../command.ts';

interface HookRow {
  readonly name: string;
  readonly kind: string;
  readonly triggers: readonly Trigger[];
  readonly state: 'on' | 'off' | 'broken';
  readonly description: string;
  readonly file?: string;
  /** The events that a batched webhook has yet to send. */
  readonly backlog?: number;
  readonly problem?: string;
}

export const command: Command<{ readonly json?: boolean }> = {
  usage: ['hooks list [--json]'],
  summary: 'List the hooks that apply to an agent in this directory',
  details: 'Exits 1 if a hook is inactive because it is invalid or is not trusted.',
  options: [['--json', 'print JSON']],
  examples: ['hcom hooks list'],
  maxOperands: 0,

  async run(context, { options }) {
    const { paths, config, store } = context.runtime;
    const files = listUserHookFiles(paths, context.cwd);
    const loadedHooks = await loadUserHooks(paths, files);
    const builtInRows = builtInHooks.map(({ name, description, triggers }): HookRow => {
      const isOff = name === checkpointHookName && config.getNumber('checkpoint_turns') === 0;
      return { name, kind: 'built-in', triggers, state: isOff ? 'off' : 'on', description };
    });
    const scripts = new ScriptTrustChecker(paths, context.cwd);
    const hooks = [...loadedHooks.userHooks.map((userHook) => toHookRow(store, scripts, userHook)), ...builtInRows];
    const errors = [
      ...new Set([...loadedHooks.errors, ...hooks.flatMap(({ problem: errorMessage }) => errorMessage ?? [])]),
    ];
    const directories = [...new Set(files.map(({ path }) => dirname(path)))];
    const counts = countHooksByTrigger(hooks);
    // biome-ignore format: the quoted keys are --json field names, which must not change
    const jsonFields = { hooks, counts, 'folders': directories, 'problems': errors };
    context.writeStdout(options.json ? `${stringifySorted(jsonFields)}\n` : formatHookList(hooks, counts, directories));
    for (const errorMessage of errors) context.writeStderr(`Error: ${errorMessage}\n`);
    return errors.length > 0 ? 1 : 0;
  },
};

function toHookRow(store: Store, scripts: ScriptTrustChecker, userHook: UserHook): HookRow {
  const errorMessage = userHook.isEnabled ? scripts.findError(userHook) : undefined;
  return {
    name: userHook.name,
    kind: isBatched(userHook) ? 'async webhook' : userHook.kind,
    triggers: userHook.triggers,
    state: errorMessage ? 'broken' : userHook.isEnabled ? 'on' : 'off',
    description: userHook.description,
    file: userHook.source.path,
    backlog: isBatched(userHook) ? countHookJobs(store, getQueueKey(userHook)) : undefined,
    problem: errorMessage && `${userHook.source.path}: hook '${userHook.name}': ${errorMessage}`,
  };
}

function countHooksByTrigger(hooks: readonly HookRow[]): Record<string, number> {
  const enabledHooks = hooks.filter(({ state }) => state === 'on');
  const counts = triggers.map(
    (trigger) => [trigger, enabledHooks.filter((hook) => hook.triggers.includes(trigger)).length] as const,
  );
  return Object.fromEntries(counts.filter(([, count]) => count > 0));
}

function formatHookList(
  hooks: readonly HookRow[],
  counts: Record<string, number>,
  directories: readonly string[],
): string {
  const rows = hooks.map((hook) => [
    toSingleLine(hook.name, 40),
    hook.kind,
    hook.state + (hook.backlog ? ` (${hook.backlog} unsent)` : ''),
    hook.triggers.length > 2 ? `${hook.triggers.length} triggers` : hook.triggers.join(', '),
    toSingleLine(hook.description, 80),
  ]);
  const perTrigger = Object.entries(counts).map(([trigger, count]) => [`  ${trigger}`, String(count)]);
  const directoryLines = directories.length > 0 ? directories : ['none; see: hcom hooks paths'];
  return `${formatTable(rows)}\nPer trigger:\n${formatTable(perTrigger)}\nDirectories:\n${directoryLines.map((directory) => `  ${directory}\n`).join('')}`;
}
