import type { AgentCli } from '../agent-cli.ts';
import { createOpenCodeVariant } from '../opencode/variants.ts';

export const kilo: AgentCli = createOpenCodeVariant({
  name: 'kilo',
  aliases: ['kilocode'],
  label: 'Kilo',
  installCommand: 'npm install -g @kilocode/cli',
  markers: ['KILO_PID', 'KILO_RUN_ID', 'KILO_PROCESS_ROLE'],
});
