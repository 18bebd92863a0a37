import type { Command, CommandEntry, CommandSections } from './command.ts';

const needsOwnProcess = true;

/** Every command, under its heading in the help. A name of two words is a subcommand. */
export const commandSections: CommandSections = {
  Agents: {
    launch: { load: () => import('./commands/agents/launch.ts'), needsOwnProcess },
    start: { load: () => import('./commands/agents/start.ts') },
    dashboard: { load: () => import('./commands/display/dashboard.ts') },
    list: { load: () => import('./commands/agents/list.ts') },
    waiting: { load: () => import('./commands/agents/waiting.ts') },
    term: { load: () => import('./commands/agents/term.ts') },
    'term inject': { load: () => import('./commands/agents/term-inject.ts') },
    attach: { load: () => import('./commands/agents/attach.ts'), needsOwnProcess },
    stop: { load: () => import('./commands/agents/stop.ts') },
    kill: { load: () => import('./commands/agents/kill.ts') },
    r: { load: () => import('./commands/agents/resume.ts'), needsOwnProcess },
    f: { load: () => import('./commands/agents/fork.ts'), needsOwnProcess },
    restore: { load: () => import('./commands/agents/restore.ts'), needsOwnProcess },
  },
  Conversations: {
    transcript: { load: () => import('./commands/transcripts/transcript.ts') },
    'transcript timeline': { load: () => import('./commands/transcripts/transcript-timeline.ts'), needsOwnProcess },
    'transcript search': { load: () => import('./commands/transcripts/transcript-search.ts'), needsOwnProcess },
    tasks: { load: () => import('./commands/transcripts/tasks.ts') },
    usage: { load: () => import('./commands/transcripts/usage.ts') },
  },
  Mail: {
    send: { load: () => import('./commands/messaging/send.ts') },
    listen: { load: () => import('./commands/messaging/listen.ts') },
    inbox: { load: () => import('./commands/messaging/inbox.ts') },
    receipts: { load: () => import('./commands/messaging/receipts.ts') },
    unpause: { load: () => import('./commands/messaging/unpause.ts') },
  },
  Teamwork: {
    events: { load: () => import('./commands/events/events.ts') },
    'events launch': { load: () => import('./commands/events/events-launch.ts') },
    'events sub': { load: () => import('./commands/events/events-sub.ts') },
    'events unsub': { load: () => import('./commands/events/events-unsub.ts') },
    claim: { load: () => import('./commands/teamwork/claim.ts') },
    release: { load: () => import('./commands/teamwork/release.ts') },
    claims: { load: () => import('./commands/teamwork/claims.ts') },
    bundle: { load: () => import('./commands/bundles/bundle.ts') },
    'bundle create': { load: () => import('./commands/bundles/bundle-create.ts') },
    'bundle prepare': { load: () => import('./commands/bundles/bundle-prepare.ts'), needsOwnProcess },
    'bundle cat': { load: () => import('./commands/bundles/bundle-cat.ts'), needsOwnProcess },
    worktrees: { load: () => import('./commands/teamwork/worktrees.ts'), needsOwnProcess },
  },
  Connections: {
    mcp: { load: () => import('./commands/integrations/mcp.ts'), needsOwnProcess },
    relay: { load: () => import('./commands/relay/relay.ts'), needsOwnProcess },
    'relay new': { load: () => import('./commands/relay/relay-new.ts'), needsOwnProcess },
    'relay connect': { load: () => import('./commands/relay/relay-connect.ts'), needsOwnProcess },
    'relay token': { load: () => import('./commands/relay/relay-token.ts'), needsOwnProcess },
    'relay on': { load: () => import('./commands/relay/relay-on.ts'), needsOwnProcess },
    'relay off': { load: () => import('./commands/relay/relay-off.ts'), needsOwnProcess },
    'relay disconnect': { load: () => import('./commands/relay/relay-off.ts'), needsOwnProcess },
    'relay allow': {
      load: async () => ({ command: (await import('./commands/relay/relay-control.ts')).allowCommand }),
      needsOwnProcess,
    },
    'relay deny': {
      load: async () => ({ command: (await import('./commands/relay/relay-control.ts')).denyCommand }),
      needsOwnProcess,
    },
    'relay forget': { load: () => import('./commands/relay/relay-forget.ts'), needsOwnProcess },
    'relay push': { load: () => import('./commands/relay/relay-push.ts'), needsOwnProcess },
    'relay daemon': { load: () => import('./commands/relay/relay-daemon.ts'), needsOwnProcess },
    bridge: { load: () => import('./commands/integrations/bridge.ts'), needsOwnProcess },
    worker: { load: () => import('./commands/integrations/worker.ts'), needsOwnProcess },
  },
  Workflows: {
    run: { load: () => import('./commands/workflows/run.ts'), needsOwnProcess },
    'run docs': { load: () => import('./commands/workflows/run-docs.ts'), needsOwnProcess },
  },
  Setup: {
    config: { load: () => import('./commands/setup/config.ts'), needsOwnProcess },
    status: { load: () => import('./commands/setup/status.ts'), needsOwnProcess },
    hooks: { load: () => import('./commands/hooks/hooks-status.ts'), needsOwnProcess },
    'hooks status': { load: () => import('./commands/hooks/hooks-status.ts'), needsOwnProcess },
    'hooks add': { load: () => import('./commands/hooks/hooks-add.ts'), needsOwnProcess },
    'hooks remove': { load: () => import('./commands/hooks/hooks-remove.ts'), needsOwnProcess },
    'hooks list': { load: () => import('./commands/hooks/hooks-list.ts'), needsOwnProcess },
    'hooks paths': { load: () => import('./commands/hooks/hooks-paths.ts'), needsOwnProcess },
    'hooks test': { load: () => import('./commands/hooks/hooks-test.ts'), needsOwnProcess },
    'hooks log': { load: () => import('./commands/hooks/hooks-log.ts'), needsOwnProcess },
    'hooks trust': { load: () => import('./commands/hooks/hooks-trust.ts'), needsOwnProcess },
    archive: { load: () => import('./commands/events/archive.ts'), needsOwnProcess },
    reset: { load: () => import('./commands/events/reset.ts'), needsOwnProcess },
    update: { load: () => import('./commands/setup/update.ts') },
    skills: { load: () => import('./commands/setup/skills.ts'), needsOwnProcess },
    'skills install': { load: () => import('./commands/setup/skills-install.ts'), needsOwnProcess },
    tmux: { load: () => import('./commands/display/tmux.ts'), needsOwnProcess },
    completions: { load: () => import('./commands/completion/completions.ts') },
    hub: { load: () => import('./commands/setup/hub.ts'), needsOwnProcess },
    'hub url': { load: () => import('./commands/integrations/hub-url.ts'), needsOwnProcess },
  },
};

/** Called only by programs, and omitted from the help. */
const internalCommands: Readonly<Record<string, CommandEntry>> = {
  complete: { load: () => import('./commands/completion/complete.ts') },
  clis: { load: () => import('./commands/agents/clis.ts') },
  lookout: { load: () => import('./commands/display/lookout.ts'), needsOwnProcess },
  hook: { load: () => import('./commands/hooks/hook.ts') },
};

export const commandEntries: ReadonlyMap<string, CommandEntry> = new Map(
  [...Object.values(commandSections), internalCommands].flatMap((section) => Object.entries(section)),
);

const loadedCommands = new Map<CommandEntry, Command>();

export async function loadCommand(entry: CommandEntry): Promise<Command> {
  const command = loadedCommands.get(entry) ?? (await entry.load()).command;
  loadedCommands.set(entry, command);
  return command;
}
