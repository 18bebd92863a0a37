// Hooks that the Rust hcom wrote into users' settings still call `hcom` after it has been replaced.
import { findCli } from '../registry.ts';

/** Its hook subcommands for Claude Code, which take no arguments. */
const claudeVerbPattern =
  /^(pre|post|poll|notify|session(start|end)|userpromptsubmit|(post|stop)-failure|permission-(request|denied)|subagent-(start|stop))$/;

/** Its hook subcommands for other CLIs are `CLI-event`. Any other suffix, as in `gemini-pro`, is a usage error. */
const eventPattern = new RegExp(
  '^(start|status|read|stop|notification|session(start|end)|userpromptsubmit|permission(request|result)|' +
    '(before|after)(agent|tool|submitprompt)|(pre|post)tooluse(failure)?|(sub)?agent(start|stop))$',
);

/** Its plugins close their port and disable themselves when their `start` call returns an error. */
const pluginStartError = '{"error":"this plugin belongs to the Rust hcom, and can be removed"}\n';

/** Returns the stdout to print, with exit code 0, if the arguments are a Rust hcom hook call; otherwise undefined. */
export function answerRustHook([verb = '', ...args]: readonly string[]): string | undefined {
  if (claudeVerbPattern.test(verb)) return args.length === 0 ? '' : undefined;
  const [, cli = '', event = ''] = /^([a-z]+)-([a-z]+)$/.exec(verb) ?? [];
  if (!findCli(cli) || !eventPattern.test(event)) return undefined;
  return event === 'start' ? pluginStartError : '';
}
