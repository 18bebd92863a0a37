import { agentClis } from '../../../hooks/index.ts';
import { findProgram } from '../../../terminals/index.ts';
import type { Environment } from '../../lib/process/environment.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';

export interface KnownCli {
  readonly name: string;
  readonly executable: string;
}

/** Every CLI that can be launched by name: the built-in ones, then those declared in `config.toml`. */
export function listKnownClis({ config }: RuntimeContext): KnownCli[] {
  const declared = Object.entries((config.getValueAtPath('cli') ?? {}) as Record<string, { command?: unknown }>);
  const validDeclarations = declared.filter(([name]) => /^\w[\w-]*$/.test(name));
  return [...agentClis, ...validDeclarations.map(([name, { command }]) => ({ name, executable: String(command) }))];
}

export function filterInstalledClis<Cli extends KnownCli>(clis: readonly Cli[], env: Environment): Cli[] {
  return clis.filter(({ executable }) => findProgram(executable, env));
}
