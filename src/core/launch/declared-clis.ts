import * as z from 'zod';
import { type AgentCli, createGenericCli } from '../../../hooks/index.ts';
import { HcomError } from '../../lib/errors.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';

const declarationSchema = z.strictObject({
  command: z.string().min(1),
  label: z.string().optional(),
  prompt_flag: z.string().optional(),
});

/** Finds the CLI that is declared as `[cli.NAME]` in `config.toml`. */
export function findDeclaredCli({ config, paths }: RuntimeContext, name: string): AgentCli | undefined {
  const declared = config.getValueAtPath('cli');
  if (typeof declared !== 'object' || declared === null || !Object.hasOwn(declared, name)) return undefined;
  const trustError = config.findTrustError('cli', JSON.stringify(declared));
  if (trustError) throw new HcomError(trustError);
  const { data, error } = declarationSchema.safeParse((declared as Record<string, unknown>)[name]);
  if (error) throw new HcomError(`[cli.${name}] in ${paths.config} is not valid:\n${z.prettifyError(error)}`);
  return createGenericCli({ name, executable: data.command, label: data.label, promptFlag: data.prompt_flag });
}
