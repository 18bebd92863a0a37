import { closePanes, focusPane, openPanes } from '../../../terminals/index.ts';
import type { CallerProcess } from '../../core/agents/caller.ts';
import { resolvePanePreset } from '../../core/launch/plan.ts';
import { createTerminalContext } from '../../core/launch/terminal-context.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { HcomError } from '../../lib/errors.ts';

/** Opens the dashboard in a new pane, using the terminal preset configured for agents. */
export async function openInNewTerminal(runtime: RuntimeContext, origin: CallerProcess): Promise<void> {
  const terminalContext = createTerminalContext(runtime, origin);
  const preset = resolvePanePreset(runtime.config.getString('terminal', origin));
  const env = { ...terminalContext.env, HCOM_DIR: runtime.paths.state };
  const program = { argv: [runtime.paths.shim, 'dashboard'], directory: origin.cwd, env, title: 'hcom' };
  const [opened] = await openPanes([program], { preset }, terminalContext);
  if (!opened || opened instanceof Error) throw opened;
  if (opened.isHidden) {
    await closePanes([opened.pane]);
    throw new HcomError('there is no terminal to open the dashboard in. See: hcom config terminal --info');
  }
  await focusPane(opened.pane, terminalContext);
}
