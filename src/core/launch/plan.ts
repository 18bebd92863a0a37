import { statSync } from 'node:fs';
import type { AgentCli, LaunchRequest } from '../../../hooks/index.ts';
import { findProgram } from '../../../terminals/index.ts';
import { HcomError } from '../../lib/errors.ts';
import type { Environment } from '../../lib/process/environment.ts';
import type { Agent, Launch } from '../../store/agent-record.ts';
import { tagFormat, tagPattern } from '../runtime/config/keys.ts';

/** What to launch, with defaults and config already applied. */
export interface LaunchPlan {
  readonly cli: AgentCli;
  readonly count: number;
  readonly args: readonly string[];
  readonly tag?: string;
  readonly directory: string;
  /** A terminal's preset, `headless`, or `here` for the caller's own terminal. */
  readonly terminal: string;
  readonly batchId: string;
  readonly prompt?: string;
  readonly systemPrompt?: string;
  /** An existing conversation to resume or fork. */
  readonly history?: LaunchRequest['history'];
  /** The `Launch.configEnv` of that conversation, which overrides the caller's environment. */
  readonly configEnv?: Launch['configEnv'];
  /** The agent's name. It inherits the messages and settings of a stopped agent with that name. */
  readonly name?: string;
  /** The agent being resumed or forked, whose settings, notes and hints are inherited. */
  readonly sourceAgent?: Agent;
  /** Set for a program that runs unmodified, with no hooks attached. */
  readonly program?: Pick<Agent, 'executesMessages' | 'acceptsAllSenders'>;
  /** Creates a separate working directory for each agent, overriding `directory`. */
  readonly createAgentDirectory?: (agent: Agent) => Promise<string>;
}

export function isPrintModePlan({ cli, args, program }: LaunchPlan): boolean {
  return !program && cli.print?.isRequested(args) === true;
}

/** Maps the `terminal` setting to a pane preset. `here` and `print` open no pane, so they map to `default`. */
export function resolvePanePreset(setting: string): string {
  return setting === 'here' || setting === 'print' ? 'default' : setting;
}

/** Throws on an invalid plan, before any state is created. Returns the absolute path of the CLI's executable. */
export function validateLaunchPlan({ cli, count, tag, directory, terminal }: LaunchPlan, env: Environment): string {
  if (count < 1 || count > cli.maxCount) {
    throw new HcomError(`the count must be from 1 to ${cli.maxCount} for ${cli.name}, not ${count}.`);
  }
  if (terminal === 'here' && count > 1) {
    throw new HcomError('only one agent can take over this terminal. Omit either the count or --run-here.');
  }
  validateTag(tag);
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) {
    throw new HcomError(`directory ${directory} does not exist. Create it, or pass another with --dir.`);
  }
  const executable = findProgram(cli.executable, env);
  if (executable) return executable;
  const remedy = cli.installCommand
    ? `Install it with: ${cli.installCommand}`
    : 'Install it, or pass its absolute path.';
  throw new HcomError(`cannot find '${cli.executable}' on PATH, where a shell alias is not visible. ${remedy}`);
}

export function validateTag(tag: string | undefined): void {
  if (tag === undefined) return;
  if (!tagPattern.test(tag)) throw new HcomError(`a tag must be ${tagFormat}, not '${tag}'.`);
  if (/^(all|bigboss)$/i.test(tag)) throw new HcomError(`@${tag} is reserved. Choose another tag.`);
}
