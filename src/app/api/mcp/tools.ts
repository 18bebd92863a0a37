import * as z from 'zod';
import { agentClis } from '../../../../hooks/index.ts';
import { requireAgent } from '../../../core/agents/lookup.ts';
import { getDisplayName } from '../../../core/agents/names.ts';
import { formatEventLines } from '../../../core/events/format.ts';
import { findEvents } from '../../../core/events/search.ts';
import { waitForEvent } from '../../../core/events/watch.ts';
import { reapDeadAgents } from '../../../core/lifecycle/dead-agents.ts';
import { describeStatus, listAgentOverviews } from '../../../core/lifecycle/overview.ts';
import { formatErrorLine } from '../../../core/runtime/command-result.ts';
import { formatExchange } from '../../../core/transcripts/format-exchange.ts';
import { readAgentExchanges } from '../../../core/transcripts/transcript.ts';
import { acquireClaims, defaultClaimTtlMs, releaseClaims } from '../../../features/claims/claims.ts';
import { parsePathPattern } from '../../../features/claims/path-pattern.ts';
import { getLastEventId } from '../../../store/events.ts';
import { parseEventFilters } from '../../input/event-filters.ts';
import { parseDurationMs, parseField, parsePositionRange } from '../../input/value-parsers.ts';
import { formatKilledAgents, formatTranscriptFooter, renderCapture } from '../../output/agents.ts';
import { formatAcquiredClaims, formatReleasedClaims } from '../../output/claims.ts';
import { formatUnknownAgentWarnings, getEventFormat, timedOutLine } from '../../output/events.ts';
import { buildLaunchArgv, toOptionArgs } from '../../use-cases/child-command.ts';
import {
  countSelectedExchanges,
  maxClaimPatternsInDaemon,
  maxExchangesInDaemon,
} from '../../use-cases/daemon-limits.ts';
import { killSelectedAgents } from '../../use-cases/kill.ts';
import { resolveDeviceTarget } from '../../use-cases/remote.ts';
import { captureAgentScreen } from '../../use-cases/screen.ts';
import { targetSchema, toMention } from '../common/send-schema.ts';
import { messageTools } from './message-tools.ts';
import type { Tool, ToolContext, ToolResult } from './tool.ts';
import {
  additiveAnnotations,
  countSchema,
  defineTool,
  killAnnotations,
  readOnlyAnnotations,
  runToolInChild,
  runToolOnDevice,
  secondsSchema,
  spawnAnnotations,
} from './tool.ts';

const defaultEventCount = 20;

export const mcpTools: Readonly<Record<string, Tool>> = {
  ...messageTools,
  list: defineTool({
    description: 'Show who you are, and what each agent is doing.',
    annotations: readOnlyAnnotations,
    shape: {},
    async run({ runtime, agent, isInDaemon }) {
      const rows = listAgentOverviews(runtime.store, await reapDeadAgents(runtime, !isInDaemon)).map(
        (row) =>
          `${getDisplayName(row.agent)} (${row.agent.tool}): ${describeStatus(row.agent)}, ${row.unreadCount} unread`,
      );
      return { text: [`You are ${getDisplayName(agent)}.`, ...rows].join('\n') };
    },
  }),
  screen: defineTool({
    description: "Show an agent's terminal.",
    annotations: readOnlyAnnotations,
    shape: {
      agent: targetSchema,
      lines: countSchema.optional().describe('How many of the last lines, scrollback included'),
    },
    async run(context, { agent, lines }) {
      const { name, device } = resolveDeviceTarget(context.runtime, toMention(agent));
      if (device) return runToolOnDevice(context, device, 'term', [name, ...toOptionArgs({ lines })]);
      return { text: renderCapture(await captureAgentScreen(context.runtime.store, name, lines), { lines }) };
    },
  }),
  transcript: defineTool({
    description: "Read an agent's conversation, as numbered exchanges.",
    annotations: readOnlyAnnotations,
    shape: {
      agent: targetSchema,
      last: countSchema.optional(),
      range: z.string().optional().describe('N or N-M'),
      detailed: z.boolean().optional().describe('With tool calls and their results'),
    },
    async run(context, { agent: target, ...options }) {
      const { runtime, isInDaemon } = context;
      const { name, device } = resolveDeviceTarget(runtime, toMention(target));
      const args = [name, ...toOptionArgs(options)];
      if (device) return runToolOnDevice(context, device, 'transcript', args);
      const selection = parseField('range', options.range, parsePositionRange) ?? { last: options.last ?? 10 };
      if (isInDaemon && countSelectedExchanges(selection) > maxExchangesInDaemon) {
        return runToolInChild(context, ['transcript', ...args]);
      }
      const agent = requireAgent(runtime.store, name);
      const texts: string[] = [];
      for await (const exchange of readAgentExchanges(runtime, agent, selection)) {
        texts.push(formatExchange(exchange, options.detailed ? 'detailed' : 'normal'));
      }
      return { text: texts.join('\n') + formatTranscriptFooter(runtime.store, agent, texts.length, selection) };
    },
  }),
  events: defineTool({
    description: 'Search the event log. All filters must match.',
    annotations: readOnlyAnnotations,
    shape: {
      last: countSchema.optional(),
      agent: targetSchema.optional(),
      type: z.string().optional().describe('message, status or life'),
      from: z.string().optional(),
      thread: z.string().optional(),
      status: z.enum(['listening', 'active', 'blocked', 'inactive']).optional(),
      cmd: z.string().optional().describe('Shell commands that contain this text'),
      file: z.string().optional().describe('Edits of a path that contains this text or matches this glob'),
      wait_seconds: secondsSchema.optional().describe('Wait for one match'),
    },
    async run({ runtime, signal }, { wait_seconds: timeoutSeconds, last = defaultEventCount, ...filters }) {
      const { store } = runtime;
      const query = parseEventFilters(store, Object.entries(filters));
      const format = getEventFormat(query);
      const warnings = formatUnknownAgentWarnings(store, query);
      if (timeoutSeconds === undefined) {
        const range = { afterId: 0, upToId: getLastEventId(store), limit: last, from: 'newest' } as const;
        return { text: formatEventLines((await findEvents(runtime, query, range)).reverse(), format) + warnings };
      }
      const event = await waitForEvent(runtime, query, { timeoutMs: timeoutSeconds * 1000, signal });
      return { text: (event ? formatEventLines([event], format) : timedOutLine) + warnings };
    },
  }),
  claim: defineTool({
    description: "Keep other agents' edit tools off some files, or release them.",
    annotations: { ...additiveAnnotations, idempotentHint: true },
    shape: {
      paths: z.array(z.string()).min(1).describe('Files, directories or globs'),
      ttl: z.string().optional().describe('Such as 15m; 1h by default'),
      reason: z.string().optional(),
      release: z.boolean().optional(),
    },
    async run(context, { paths, release, ttl, reason }) {
      const {
        runtime: { store },
        caller,
        origin,
        isInDaemon,
      } = context;
      if (isInDaemon && paths.length > maxClaimPatternsInDaemon) {
        return runToolInChild(context, [
          ...(release ? ['release'] : ['claim', ...toOptionArgs({ ttl, reason })]),
          '--',
          ...paths,
        ]);
      }
      const patterns = paths.map((path) => parsePathPattern(path, origin.cwd));
      if (release) return { text: formatReleasedClaims(store.write(() => releaseClaims(store, caller, patterns))) };
      const ttlMs = parseField('ttl', ttl, parseDurationMs) ?? defaultClaimTtlMs;
      return {
        text: formatAcquiredClaims(acquireClaims(store, caller, patterns, { ttlMs, reason: reason ?? '' }), ttlMs),
      };
    },
  }),
  spawn: defineTool({
    description: 'Launch agents, each in a terminal of its own, and wait until they are ready.',
    annotations: spawnAnnotations,
    shape: {
      cli: z
        .string()
        .regex(/^\w[\w-]*$/)
        .describe(agentClis.map(({ name }) => name).join(', ')),
      count: z.int().min(1).default(1),
      prompt: z.string().optional(),
      tag: z.string().optional(),
      dir: z.string().optional().describe('Their working directory'),
      headless: z.boolean().optional(),
    },
    run: (context, input) => runToolInChild(context, buildLaunchArgv(input)),
  }),
  kill: defineTool({
    description: 'End agents with all their processes, and close their panes.',
    annotations: killAnnotations,
    shape: { agents: z.array(targetSchema).min(1).describe('Names, or tag:TAG') },
    async run(context, { agents }) {
      const targets = agents.map((target) => resolveDeviceTarget(context.runtime, target));
      const results: ToolResult[] = [];
      for (const device of new Set(targets.map((target) => target.device))) {
        const selectors = targets.filter((target) => target.device === device).map(({ name }) => name);
        results.push(
          await (device ? runToolOnDevice(context, device, 'kill', selectors) : killLocalAgents(context, selectors)),
        );
      }
      return { text: results.map(({ text }) => text).join(''), isError: results.some(({ isError }) => isError) };
    },
  }),
};

async function killLocalAgents({ runtime, agent }: ToolContext, selectors: readonly string[]): Promise<ToolResult> {
  const { killed, error } = await killSelectedAgents(runtime, selectors, { killedBy: agent.name });
  const errorLine = error ? formatErrorLine(error.message) : '';
  return { text: formatKilledAgents(killed, selectors) + errorLine, isError: error !== undefined };
}
