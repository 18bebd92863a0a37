import { requireIdentity } from '../../../../core/agents/caller.ts';
import { requireAgent } from '../../../../core/agents/lookup.ts';
import { formatEventSummary } from '../../../../core/events/format.ts';
import { formatExchange } from '../../../../core/transcripts/format-exchange.ts';
import {
  type BundleCandidates,
  buildTemplateCommand,
  collectBundleCandidates,
  formatTranscriptRange,
} from '../../../../features/bundles/prepare.ts';
import { toSingleLine } from '../../../../lib/text/format.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import { parseNonNegativeInteger } from '../../../input/value-parsers.ts';
import type { Command } from '../../command.ts';

interface Options {
  readonly for?: string;
  readonly lastTranscript?: number;
  readonly lastEvents?: number;
  readonly compact?: boolean;
  readonly json?: boolean;
}

const advice = `Keep only what the next agent needs, and say in the description what is done, what is left and why.
A transcript range is :normal (truncated), :full (whole texts) or :detailed (with tool calls and edits).
To send it in one step, pass the same options, with --title, to hcom send @NAME.
`;

export const command: Command<Options> = {
  usage: ['bundle prepare [OPTIONS]'],
  summary: 'Show recent activity of an agent, and a command that bundles it',
  options: [
    ['--for <name>', 'the agent to show (default: the caller)'],
    ['--last-transcript <count>', 'how many exchanges (default 40)', parseNonNegativeInteger],
    ['--last-events <count>', 'how many events of each kind (default 10)', parseNonNegativeInteger],
    ['--compact', 'omit the advice'],
    ['--json', 'print JSON'],
  ],
  examples: ['hcom bundle prepare --for luna --last-transcript 10'],
  maxOperands: 0,

  async run({ runtime, writeStdout }, { options, getCaller }) {
    const { lastTranscript = 40, lastEvents = 10 } = options;
    const agent = options.for === undefined ? requireIdentity(getCaller()) : requireAgent(runtime.store, options.for);
    const candidates = await collectBundleCandidates(runtime, agent, { exchanges: lastTranscript, events: lastEvents });
    const { events, files, note } = candidates;
    const template = buildTemplateCommand(agent, candidates);
    if (options.json) {
      const transcript = {
        range: formatTranscriptRange(candidates) ?? null,
        text: formatTranscriptSection(candidates),
      };
      writeStdout(
        `${stringifySorted({ agent: agent.name, transcript, events, files, note, template_command: template })}\n`,
      );
    } else
      writeStdout(`${formatSections(candidates)}## To bundle it\n${template}\n${options.compact ? '' : `\n${advice}`}`);
    return 0;
  },
};

function formatSections(candidates: BundleCandidates): string {
  const sections = [
    ['transcript', formatTranscriptSection(candidates).trimEnd() || candidates.note],
    ...Object.entries(candidates.events).map(([kind, events]) => [
      kind.replace('_', ' '),
      events.map(formatEventSummary).join('\n'),
    ]),
    ['files', candidates.files.map((file) => toSingleLine(file, 500)).join('\n')],
  ];
  const formatSection = ([title = '', text]: (string | undefined)[]): string =>
    text ? `## ${title.charAt(0).toUpperCase()}${title.slice(1)}\n${text}\n\n` : '';
  return sections.map(formatSection).join('');
}

function formatTranscriptSection({ exchanges }: BundleCandidates): string {
  return exchanges.map((exchange) => formatExchange(exchange, 'normal')).join('\n');
}
