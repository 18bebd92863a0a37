import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { AgentCli } from '../../../hooks/index.ts';
import { packageRoot } from '../../core/runtime/package.ts';
import { readText } from '../../lib/fs/files.ts';
import type { Environment } from '../../lib/process/environment.ts';

export interface Skill {
  readonly name: string;
  readonly description: string;
  /** The full text of SKILL.md. */
  readonly text: string;
}

/** A directory that skills are loaded from, and the CLIs that load them. */
export interface SkillDirectory {
  readonly directory: string;
  readonly cliNames: readonly string[];
}

export type SkillState = 'missing' | 'installed' | 'different';

export function listBundledSkills(): Skill[] {
  const directory = join(packageRoot, 'skills');
  return readdirSync(directory).flatMap((name) => {
    const text = readText(getSkillPath(directory, name));
    return text ? { name, text, description: /^description: (.*)$/m.exec(text)?.[1] ?? '' } : [];
  });
}

/** Lists each directory once, since several CLIs can share one. */
export async function listSkillDirectories(clis: readonly AgentCli[], env: Environment): Promise<SkillDirectory[]> {
  const directories = await Promise.all(clis.map((cli) => cli.getSkillsDirectory?.(env)));
  return [...new Set(directories.filter((directory) => directory !== undefined))].map((directory) => ({
    directory,
    cliNames: clis.filter((_, index) => directories[index] === directory).map(({ name }) => name),
  }));
}

export function getSkillState({ name, text }: Skill, directory: string): SkillState {
  const installedText = readText(getSkillPath(directory, name));
  if (installedText === undefined) return 'missing';
  return installedText.replaceAll('\r\n', '\n') === text ? 'installed' : 'different';
}

export function installSkill({ name, text }: Skill, directory: string): void {
  const path = getSkillPath(directory, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export function getSkillPath(directory: string, name: string): string {
  return join(directory, name, 'SKILL.md');
}
