import type { AgentCli } from './agent-cli.ts';
import { claude } from './claude/claude.ts';
import { codebuddy } from './codebuddy/codebuddy.ts';
import { codex } from './codex/codex.ts';
import { copilot } from './copilot/copilot.ts';
import { gemini } from './gemini/gemini.ts';
import { genericClis } from './generic/presets.ts';
import { kilo } from './kilo/kilo.ts';
import { opencode } from './opencode/opencode.ts';
import { pi } from './pi/pi.ts';

export { createGenericCli, type GenericCliSpec } from './generic/index.ts';

export const agentClis: readonly AgentCli[] = [
  claude,
  codex,
  gemini,
  // Kilo also sets OpenCode's marker variable, so it must be matched first.
  kilo,
  opencode,
  copilot,
  pi,
  codebuddy,
  ...genericClis,
];

export function findCli(nameOrAlias: string): AgentCli | undefined {
  return agentClis.find((cli) => cli.name === nameOrAlias || cli.aliases.includes(nameOrAlias));
}
