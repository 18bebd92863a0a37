import type { AgentCli } from '../agent-cli.ts';
import { getSharedSkillsDirectory } from '../common/directories.ts';
import { createGenericCli, type GenericCliSpec } from './index.ts';

const specs: readonly GenericCliSpec[] = [
  {
    name: 'cursor',
    aliases: ['cursor-agent'],
    label: 'Cursor',
    executable: 'cursor-agent',
    markers: ['CURSOR_AGENT', 'CURSOR_PROJECT_DIR'],
    promptFlag: '',
  },
  {
    name: 'antigravity',
    aliases: ['agy'],
    label: 'Antigravity',
    executable: 'agy',
    markers: ['ANTIGRAVITY_AGENT'],
  },
  {
    name: 'kimi',
    label: 'Kimi',
    executable: 'kimi',
    installCommand: 'npm install -g @moonshot-ai/kimi-code',
    markers: ['KIMI_CODE_CLI', 'KIMI_SESSION_ID'],
  },
  {
    name: 'omp',
    aliases: ['omp-agent'],
    label: 'Oh My Pi',
    executable: 'omp',
    installCommand: 'bun install -g @oh-my-pi/pi-coding-agent',
    markers: ['HCOM_OMP'],
    promptFlag: '',
  },
  {
    name: 'qwen',
    label: 'Qwen',
    executable: 'qwen',
    installCommand: 'npm install -g @qwen-code/qwen-code',
    markers: ['QWEN_CODE'],
    promptFlag: '--prompt-interactive',
    getSkillsDirectory: getSharedSkillsDirectory,
  },
  { name: 'atomcode', label: 'AtomCode', executable: 'atomcode' },
];

/** Built-in agent CLIs that use the generic adapter. */
export const genericClis: readonly AgentCli[] = specs.map((spec) => createGenericCli({ ...spec, hasPromptUi: true }));
