import { describeTerminals } from '../../../terminals/index.ts';
import { createTerminalContext } from '../../core/launch/terminal-context.ts';
import { formatTable } from '../../lib/text/table.ts';
import type { CommandContext } from './context.ts';

/** Lists the terminals detected in the caller's environment, their capabilities, and the one that `default` selects. */
export async function formatTerminalReport(context: CommandContext): Promise<string> {
  const { chosen, reason, terminals, presets } = await describeTerminals(
    createTerminalContext(context.runtime, context),
  );
  const rows = terminals.flatMap(({ name, isAvailable, detail, abilities }) => [
    [`  [${isAvailable ? '✓' : '✗'}] ${name}`, detail],
    ...(isAvailable ? [['', `can: ${abilities.join(', ')}`]] : []),
  ]);
  return `default means ${chosen} here: ${reason}\n${formatTable(rows)}\nPresets: ${presets.join(' ')}\n`;
}
