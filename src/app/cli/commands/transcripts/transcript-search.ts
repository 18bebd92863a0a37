import { agentClis } from '../../../../../hooks/index.ts';
import { isRestricted } from '../../../../core/agents/caller.ts';
import { resolveDisplayName } from '../../../../core/agents/names.ts';
import { searchTranscripts, type TranscriptMatch } from '../../../../core/transcripts/search.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { toSingleLine } from '../../../../lib/text/format.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import type { Store } from '../../../../store/store.ts';
import { createChoiceParser, parseNonNegativeInteger } from '../../../input/value-parsers.ts';
import type { Command } from '../../command.ts';

interface Options {
  readonly live?: boolean;
  readonly all?: boolean;
  readonly limit?: number;
  readonly agent?: string;
  readonly excludeSelf?: boolean;
  readonly json?: boolean;
}

const cliNames = agentClis.filter((cli) => cli.loadTranscripts).map(({ name }) => name);

export const command: Command<Options> = {
  usage: ['transcript search PATTERN [OPTIONS]'],
  summary: 'Search conversations for a pattern',
  details:
    "It searches the prompts, replies, commands, edits and errors of hcom's agents, live and stopped. PATTERN is a " +
    'regular expression; a lower-case one is case-insensitive. Each conversation is listed once, with its first match.',
  options: [
    ['--live', 'only live agents'],
    ['--all', 'also conversations started outside hcom'],
    ['--limit <count>', 'how many conversations (default 20)', parseNonNegativeInteger],
    ['--agent <cli>', "only this CLI's conversations", createChoiceParser(...cliNames)],
    ['--exclude-self', "omit the caller's own"],
    ['--json', 'print JSON'],
  ],
  examples: ["hcom transcript search 'race condition'", "hcom transcript search 'parser\\.ts' --all --agent codex"],
  maxOperands: 1,

  async run({ runtime, env, writeStdout, writeStderr }, { options, operands, trailingArgs = [], getCaller }) {
    const pattern = [...operands, ...trailingArgs].join(' ');
    if (!pattern) throw new HcomError('specify the pattern to search for. See: hcom transcript search --help');
    if (options.live && options.all) throw new HcomError('pass --live or --all, not both.');
    // Agents are pre-approved to run this command, and must not read conversations from outside hcom.
    if (options.all && isRestricted(getCaller())) {
      throw new HcomError('--all reads conversations from outside hcom, so only the user may pass it.');
    }
    const scope = options.all ? 'all' : options.live ? 'live' : 'hcom';
    const except = options.excludeSelf ? getCaller().agent?.name : undefined;
    const query = { pattern, scope, tool: options.agent, excludedAgent: except, limit: options.limit ?? 20 } as const;
    const hits = await searchTranscripts(runtime, query, env, (errorMessage) =>
      writeStderr(`Skipped: ${errorMessage}\n`),
    );
    if (options.json)
      writeStdout(`${stringifySorted({ count: hits.length, scope, results: hits.map(toSearchHitJson) })}\n`);
    else writeStdout(hits.map((hit) => formatSearchHit(runtime.store, hit)).join('') || 'No conversation matches.\n');
    return 0;
  },
};

function toSearchHitJson({ agent, tool, id, path, line, position, text, matches }: TranscriptMatch): object {
  return { hcom_name: agent ?? null, agent: tool, session_id: id, path, line, position, text, matches };
}

function formatSearchHit(store: Store, { agent, tool, id, position, text, matches }: TranscriptMatch): string {
  const ownerName = agent === undefined ? toSingleLine(id, 100) : resolveDisplayName(store, agent);
  return `${ownerName} (${tool}) [${position}]${matches > 1 ? `, and ${matches - 1} more` : ''}\n  ${text}\n`;
}
