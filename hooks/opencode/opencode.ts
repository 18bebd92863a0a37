import type { AgentCli } from '../agent-cli.ts';
import { createOpenCodeVariant } from './variants.ts';

export const opencode: AgentCli = createOpenCodeVariant({
  name: 'opencode',
  aliases: [],
  label: 'OpenCode',
  installCommand: 'npm install -g opencode-ai',
  markers: ['OPENCODE_PID'],
});
