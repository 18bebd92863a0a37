import { statfsSync } from 'node:fs';
import { type AgentCli, agentClis, findRustApprovals } from '../../../hooks/index.ts';
import { assertPresetUsable, describeTerminals, findProgram, type TerminalReport } from '../../../terminals/index.ts';
import type { CallerProcess } from '../../core/agents/caller.ts';
import { getDisplayName } from '../../core/agents/names.ts';
import { resolvePanePreset } from '../../core/launch/plan.ts';
import { createTerminalContext } from '../../core/launch/terminal-context.ts';
import { listAgentOverviews } from '../../core/lifecycle/overview.ts';
import { maxBodyBytes } from '../../core/messaging/body.ts';
import { type ErrorLogEntry, readErrorLog } from '../../core/runtime/log.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { waitForDaemon } from '../../core/runtime/start-daemon.ts';
import { getRelayHealth, type RelayHealth } from '../../features/relay/health.ts';
import { getErrorMessage } from '../../lib/errors.ts';
import type { ProcessId } from '../../lib/process/process-table.ts';
import type { Agent } from '../../store/agent-record.ts';
import { listLiveAgents, listStoppedAgents } from '../../store/agents.ts';
import { saveCursor } from '../../store/cursors.ts';
import { explainStoreError } from '../../store/open.ts';

const recentWindowMs = 3_600_000;
/** A small write can still succeed on a full disk, by reusing space in the WAL. */
const minFreeBytes = 2 * maxBodyBytes;
/** How long to wait for the first hook call from a CLI with `startsAtLaunch`. */
const firstHookTimeoutMs = 10_000;

export interface CliHealth {
  readonly cli: AgentCli;
  readonly path: string | undefined;
  /** This CLI's agents from which a hook call was expected but has not arrived. */
  readonly agentsWithoutHooks: readonly Agent[];
}

export interface Diagnosis {
  readonly daemon: ProcessId | undefined;
  /** Why the database does not accept a message. */
  readonly writeError: string | undefined;
  readonly configErrors: readonly string[];
  readonly clis: readonly CliHealth[];
  /** A warning for each file in which the Rust hcom's permission rules pre-approve more commands than this hcom's. */
  readonly legacyApprovalWarnings: readonly string[];
  readonly terminal: TerminalReport & { readonly configured: string; readonly error?: string };
  readonly relay: RelayHealth;
  readonly agents: readonly Agent[];
  readonly blockedDeliveries: readonly {
    readonly name: string;
    readonly explanation: string;
    readonly unread: number;
  }[];
  readonly launchFailures: readonly Agent[];
  /** From the past hour. */
  readonly loggedErrors: readonly ErrorLogEntry[];
}

export async function diagnoseInstallation(runtime: RuntimeContext, origin: CallerProcess): Promise<Diagnosis> {
  const { store, config, paths } = runtime;
  const agents = listLiveAgents(store);
  const since = Date.now() - recentWindowMs;
  const terminalContext = createTerminalContext(runtime, origin);
  const configured = config.getString('terminal', origin);
  const preset = resolvePanePreset(configured);
  return {
    daemon: await waitForDaemon(paths),
    writeError: findWriteError(runtime),
    configErrors: config.listErrors(origin.env),
    clis: agentClis.map((cli) => ({
      cli,
      path: findProgram(cli.executable, origin.env),
      agentsWithoutHooks: agents.filter((agent) => hasUnresponsiveHooks(cli, agent)),
    })),
    legacyApprovalWarnings: (await findRustApprovals(origin.env, origin.cwd)).map(formatApprovalWarning),
    terminal: {
      ...(await describeTerminals(terminalContext)),
      configured,
      error: await assertPresetUsable({ preset }, terminalContext).then(() => undefined, getErrorMessage),
    },
    relay: getRelayHealth(runtime),
    agents,
    blockedDeliveries: listAgentOverviews(store, agents).flatMap(({ agent, blocker, unreadCount }) =>
      blocker?.needsUser
        ? [{ name: getDisplayName(agent), explanation: blocker.explanation, unread: unreadCount }]
        : [],
    ),
    launchFailures: listStoppedAgents(store, 50).filter(
      ({ status, statusAt }) => status.context === 'launch_failed' && statusAt > since,
    ),
    loggedErrors: readErrorLog(paths).filter(({ ts }) => Date.parse(ts) > since),
  };
}

function findWriteError({ store, paths }: RuntimeContext): string | undefined {
  try {
    store.write(() => saveCursor(store, 'write-check', Date.now()));
  } catch (error) {
    return getErrorMessage(explainStoreError(error, () => paths.database));
  }
  const { bavail, blocks, bsize } = statfsSync(paths.state);
  // Some network file systems report no size at all.
  return blocks > 0 && bavail * bsize < minFreeBytes
    ? `The disk of ${paths.state} is full, so messages may be refused. Free some space.`
    : undefined;
}

function formatApprovalWarning({ path, commands }: { path: string; commands: readonly string[] }): string {
  return (
    `${path} lets agents run hcom ${commands.join(', ')} without asking you, which gives them more than their own ` +
    'rules do. The Rust hcom leaves such rules behind. Remove them from that file.'
  );
}

function hasUnresponsiveHooks(
  cli: AgentCli,
  { tool, hookParent, readyAt, deliveryMode, launch, executesMessages }: Agent,
): boolean {
  if (
    tool !== cli.name ||
    !cli.hooks ||
    !launch ||
    executesMessages !== undefined ||
    hookParent !== undefined ||
    !readyAt
  )
    return false;
  // In print mode, the output stream replaces the hooks.
  if (launch.printLog) return false;
  return deliveryMode === 'paste' || (cli.hooks.startsAtLaunch && Date.now() - readyAt > firstHookTimeoutMs);
}
