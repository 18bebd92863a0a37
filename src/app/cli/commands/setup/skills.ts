import { agentClis } from '../../../../../hooks/index.ts';
import { filterInstalledClis } from '../../../../core/launch/known-clis.ts';
import { getSkillState, listBundledSkills, listSkillDirectories } from '../../../../features/skills/skills.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { formatSuggestion } from '../../../../lib/text/format.ts';
import { formatTable } from '../../../../lib/text/table.ts';
import type { Command } from '../../command.ts';

export const command: Command = {
  usage: ['skills [NAME]'],
  summary: 'List the skills that teach agents to use hcom, or print one',
  details: 'To install them where agent CLIs find them, see: hcom skills install --help',
  examples: ['hcom skills', 'hcom skills hcom-run-team'],
  maxOperands: 1,

  async run({ env, writeStdout }, { operands: [name] }) {
    if (name !== undefined) {
      writeStdout(readSkillText(name));
      return 0;
    }
    const skills = listBundledSkills();
    writeStdout(formatTable(skills.map((skill) => [skill.name, skill.description.replace(/\. .*/, '')])));
    const skillDirectories = await listSkillDirectories(filterInstalledClis(agentClis, env), env);
    const rows = skillDirectories.map(({ directory, cliNames }) => {
      const states = skills.map((skill) => getSkillState(skill, directory));
      const stateCounts = [...new Set(states)].map(
        (state) => `${states.filter((candidate) => candidate === state).length} ${state}`,
      );
      return [directory, stateCounts.join(', '), `for ${cliNames.join(', ')}`];
    });
    if (rows.length > 0) writeStdout(`\n${formatTable(rows)}`);
    const areAllInstalled = skillDirectories.every(({ directory }) =>
      skills.every((skill) => getSkillState(skill, directory) !== 'missing'),
    );
    if (skillDirectories.length === 0 || !areAllInstalled)
      writeStdout('\n[tip] Install them with: hcom skills install\n');
    return 0;
  },
};

function readSkillText(name: string): string {
  const skills = listBundledSkills();
  const skill = skills.find((candidate) => candidate.name === name);
  if (skill) return skill.text;
  const words = ['install', ...skills.map((candidate) => candidate.name)];
  throw new HcomError(`there is no skill named '${name}'.${formatSuggestion(name, words)} See: hcom skills`);
}
