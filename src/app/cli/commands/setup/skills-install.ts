import { resolve } from 'node:path';
import { type AgentCli, agentClis, findCli } from '../../../../../hooks/index.ts';
import { filterInstalledClis } from '../../../../core/launch/known-clis.ts';
import {
  getSkillPath,
  getSkillState,
  installSkill,
  listBundledSkills,
  listSkillDirectories,
} from '../../../../features/skills/skills.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { formatTable } from '../../../../lib/text/table.ts';
import type { Command } from '../../command.ts';

interface Options {
  readonly dir?: string;
  readonly force?: boolean;
}

export const command: Command<Options> = {
  usage: ['skills install [CLI…] [OPTIONS]'],
  summary: 'Install the bundled skills where agent CLIs load them',
  details:
    'With no CLI, it installs them for every CLI on PATH. A file that differs from the bundled one is kept, and ' +
    'the exit code is then 1.',
  options: [
    ['--dir <directory>', "install them in this skills directory, such as a project's"],
    ['--force', 'replace files that differ'],
  ],
  examples: ['hcom skills install', 'hcom skills install --dir .agents/skills'],

  async run({ env, cwd, writeStdout, writeStderr }, { options: { dir, force }, operands }) {
    const clis =
      operands.length > 0 || dir !== undefined
        ? operands.map(requireCliWithSkills)
        : filterInstalledClis(agentClis, env);
    const directories = (await listSkillDirectories(clis, env)).map(({ directory }) => directory);
    if (dir !== undefined) directories.push(resolve(cwd, dir));
    if (directories.length === 0) throw new HcomError(`no CLI that loads skills is on PATH. ${formatUsageHint()}`);
    const rows = directories.flatMap((directory) =>
      listBundledSkills().map((skill) => {
        const state = getSkillState(skill, directory);
        const shouldInstall = state === 'missing' || (state === 'different' && force);
        if (shouldInstall) installSkill(skill, directory);
        return [
          shouldInstall ? 'Installed' : state === 'different' ? 'Kept' : 'Up to date',
          getSkillPath(directory, skill.name),
        ];
      }),
    );
    writeStdout(formatTable(rows));
    if (!rows.some(([outcome]) => outcome === 'Kept')) return 0;
    writeStderr('A kept file has your edits, or is an older version. To replace it, add --force.\n');
    return 1;
  },
};

function requireCliWithSkills(name: string): AgentCli {
  const cli = findCli(name.toLowerCase());
  if (cli?.getSkillsDirectory) return cli;
  throw new HcomError(`hcom does not know where '${name}' loads skills from. ${formatUsageHint()}`);
}

function formatUsageHint(): string {
  const names = agentClis.filter((cli) => cli.getSkillsDirectory).map(({ name }) => name);
  return `Name one of ${names.join(', ')}, or pass a directory with --dir.`;
}
