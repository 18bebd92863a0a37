import type { Paths } from '../../core/runtime/paths.ts';
import { HcomError } from '../../lib/errors.ts';
import { requireMembership } from './membership.ts';

/** A remote command after parsing. */
interface RemoteInvocation {
  readonly options: Readonly<Record<string, unknown>>;
  /** The value of `--name`. */
  readonly callerName?: string;
  /** The caller is the other device's user, not one of its live agents. */
  readonly isUser: boolean;
}

interface RemoteCommandPolicy {
  /** The command launches, stops, types or sends as another agent, and so requires `relay allow control`. */
  readonly isControl?: boolean;
  /** Matches the options that make it a control command. */
  readonly controlOptions?: readonly string[];
  /** It is a control command for the user, who can affect any agent with it; an agent affects only itself. */
  readonly isControlForUser?: boolean;
  /** The operands that name a device by ending in `:DEVICE`. Any command here also takes `--device`. */
  readonly targets?: 'first' | 'all';
}

const isControl = true;

/** The only commands that one device runs for another, by title. */
export const remoteCommandPolicies: ReadonlyMap<string, RemoteCommandPolicy> = new Map(
  Object.entries<RemoteCommandPolicy>({
    term: { targets: 'first' },
    transcript: { targets: 'first' },
    'bundle cat': { targets: 'first' },
    events: {},
    'events launch': {},
    'events sub': { controlOptions: ['onHit', 'for', 'as', 'bigboss', 'name'] },
    'events unsub': { controlOptions: ['name'], isControlForUser: true },
    launch: { isControl },
    r: { isControl, targets: 'first' },
    f: { isControl, targets: 'first' },
    'term inject': { isControl, targets: 'first' },
    kill: { isControl, targets: 'all' },
    stop: { isControl, targets: 'all' },
    unpause: { isControl, targets: 'all' },
  }),
);

/** Throws unless other devices may run this command. Without `invocation`, checks only what the title decides. */
export function authorizeRemoteCommand(paths: Paths, title: string, invocation?: RemoteInvocation): void {
  const { device, allowsControl } = requireMembership(paths);
  const policy = remoteCommandPolicies.get(title);
  if (!policy) throw new HcomError(`${device.name} does not run '${title}' for other devices.`);
  const options: RemoteInvocation['options'] = { ...invocation?.options, name: invocation?.callerName };
  const needsControl =
    policy.isControl ||
    (invocation?.isUser && policy.isControlForUser) ||
    policy.controlOptions?.some((name) => options[name] !== undefined);
  if (allowsControl || !needsControl) return;
  throw new HcomError(
    `${device.name} does not let other devices launch, kill, type or act for its agents. ` +
      'Its owner can allow that by running there: hcom relay allow control',
  );
}

/** A cheap pre-check, so that local commands load no other relay module. */
export function mayBeRemoteCommand(title: string, args: readonly string[]): boolean {
  const policy = remoteCommandPolicies.get(title);
  return (
    !!policy && args.some((arg) => /^--(device|remote-fetch)\b/.test(arg) || (policy.targets && arg.includes(':')))
  );
}
