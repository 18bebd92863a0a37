import { dirname } from 'node:path';
import { getDisplayName } from '../../../../core/agents/names.ts';
import { version } from '../../../../core/runtime/package.ts';
import { describeRelay, toRelayStatusJson } from '../../../../features/relay/health.ts';
import { formatCount, toSingleLine } from '../../../../lib/text/format.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import { formatTable } from '../../../../lib/text/table.ts';
import type { Command } from '../../command.ts';
import type { CommandContext } from '../../context.ts';
import { type CliHealth, type Diagnosis, diagnoseInstallation } from '../../diagnose.ts';

interface Options {
  readonly json?: boolean;
  readonly logs?: boolean;
}

const statusValues = ['active', 'listening', 'blocked', 'error', 'launching', 'inactive'];
const maxShownErrors = 20;

export const command: Command<Options> = {
  usage: ['status [--json] [--logs]'],
  summary: 'Check the installation, and show how to fix each problem',
  options: [
    ['--json', 'print JSON'],
    ['--logs', "add the past hour's errors"],
  ],
  examples: ['hcom status', 'hcom status --json'],
  maxOperands: 0,

  async run(context, { options }) {
    const diagnosis = await diagnoseInstallation(context.runtime, context);
    context.writeStdout(
      options.json
        ? `${stringifySorted(toStatusJson(context, diagnosis, options), 2)}\n`
        : formatStatusReport(context, diagnosis, options),
    );
    return 0;
  },
};

function formatStatusReport({ runtime: { paths } }: CommandContext, diagnosis: Diagnosis, { logs }: Options): string {
  const { daemon, terminal, clis, agents, loggedErrors } = diagnosis;
  const statusCounts = statusValues.flatMap((value) =>
    countAgentsWithStatus(diagnosis, value) > 0 ? [`${countAgentsWithStatus(diagnosis, value)} ${value}`] : [],
  );
  const getHealthIcon = ({ cli, path, agentsWithoutHooks }: CliHealth): string =>
    path ? (cli.hooks && agentsWithoutHooks.length === 0 ? '✓' : '~') : '✗';
  const availableTerminals = terminal.terminals.filter(({ isAvailable }) => isAvailable);
  const summary = formatTable([
    ['state', paths.state],
    ['hub', daemon ? `running (pid ${daemon.pid})` : 'not running'],
    [
      'CLIs',
      clis
        .filter(({ path, cli }) => path || cli.hooks)
        .map((health) => `[${getHealthIcon(health)}] ${health.cli.name}`)
        .join('  '),
    ],
    ['terminal', terminal.configured === 'default' ? `${terminal.chosen}: ${terminal.reason}` : terminal.configured],
    ...availableTerminals.map(({ name, detail, abilities }) => ['', `${name}: ${detail}; can ${abilities.join(', ')}`]),
    ...(diagnosis.relay.kind === 'not_configured' ? [] : [['relay', describeRelay(diagnosis.relay)]]),
    ['agents', agents.length > 0 ? statusCounts.join(', ') : 'none'],
  ]);
  const warningLines =
    listWarnings(diagnosis)
      .map((warning) => `! ${warning}\n`)
      .join('') || 'No problems found.\n';
  const logLines = logs
    ? loggedErrors.slice(-maxShownErrors).map(({ ts, source, message }) => `${ts} ${source}: ${message}\n`)
    : [];
  return `hcom ${version}\n${summary}\n${warningLines}${logLines.join('')}`;
}

function listWarnings(diagnosis: Diagnosis): string[] {
  const { daemon, configErrors, terminal, relay, clis, blockedDeliveries, launchFailures, loggedErrors } = diagnosis;
  const installCommands = clis.slice(0, 2).map(({ cli }) => cli.installCommand);
  return [
    ...(daemon
      ? []
      : ['The hub is not running, so idle agents are not woken. Outside any sandbox, run: hcom hub start']),
    ...(diagnosis.writeError ? [diagnosis.writeError] : []),
    ...configErrors,
    ...diagnosis.legacyApprovalWarnings,
    ...(relay.problem ? [`Relay: ${relay.problem}`] : []),
    ...(terminal.error ? [terminal.error] : []),
    ...(clis.some(({ path }) => path)
      ? []
      : [`No agent CLI is on PATH. Install one: ${installCommands.join(', or ')}`]),
    ...clis
      .filter(({ agentsWithoutHooks }) => agentsWithoutHooks.length > 0)
      .map(
        ({ cli, agentsWithoutHooks }) =>
          `The hooks of ${cli.label} do not answer in ${agentsWithoutHooks.map(getDisplayName).join(', ')}, so mail is pasted. ` +
          'Check that its settings and arguments leave hooks on.',
      ),
    ...blockedDeliveries.map(({ name, explanation }) => `Mail for ${name} is held: ${explanation}.`),
    ...launchFailures.map(
      (agent) => `${getDisplayName(agent)} failed to launch: ${toSingleLine(agent.status.detail ?? '', 200)}`,
    ),
    ...(loggedErrors.length > 0
      ? [`${formatCount(loggedErrors.length, 'error')} in the past hour. See: hcom status --logs`]
      : []),
  ];
}

function toStatusJson({ runtime: { paths }, env }: CommandContext, diagnosis: Diagnosis, { logs }: Options): object {
  const { daemon, terminal, clis, configErrors, loggedErrors } = diagnosis;
  const toToolJson = ({ cli, path, agentsWithoutHooks }: CliHealth): object => ({
    installed: path !== undefined,
    hooks: path !== undefined && cli.hooks !== undefined && agentsWithoutHooks.length === 0,
    settings_path: null,
  });
  return {
    version: { current: version, latest: null, update_available: false, update_cmd: null },
    hcom_dir: paths.state,
    hcom_dir_override: Boolean(env.HCOM_DIR),
    // Always true: the state directory is created, or rejected with an error, before any command runs.
    hcom_exists: true,
    hcom_writable: diagnosis.writeError === undefined,
    project_root: dirname(paths.state),
    config_valid: configErrors.length === 0,
    config_errors: configErrors,
    hub: { pid: daemon?.pid ?? null },
    tools: Object.fromEntries(clis.map((health) => [health.cli.name, toToolJson(health)])),
    terminal: {
      config: terminal.configured,
      available: !terminal.error,
      chosen: terminal.chosen,
      reason: terminal.reason,
      found: terminal.terminals,
    },
    instances: {
      total: diagnosis.agents.length,
      ...Object.fromEntries(statusValues.map((value) => [value, countAgentsWithStatus(diagnosis, value)])),
      launch_failures: diagnosis.launchFailures.map(({ name, status }) => ({ name, detail: status.detail })),
    },
    relay: toRelayStatusJson(diagnosis.relay),
    delivery: { held: diagnosis.blockedDeliveries },
    logs: {
      error_count: loggedErrors.length,
      warn_count: 0,
      last_error: loggedErrors.at(-1) ?? null,
      entries: logs ? loggedErrors.slice(-maxShownErrors) : [],
    },
    remedies: listWarnings(diagnosis),
  };
}

function countAgentsWithStatus({ agents }: Diagnosis, value: string): number {
  return agents.filter(({ status }) => status.value === value).length;
}
