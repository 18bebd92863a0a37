// The entries of hooks.toml and hooks.json, as AtomCode defined them.
import { dirname, resolve } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod';
import { formatSuggestion } from '../../lib/text/format.ts';
import { type Trigger, triggers, type UserHook, type UserHookFile } from './user-hook.ts';

export interface EntryFormat {
  readonly keys: readonly string[];
  parse(entry: unknown, source: UserHookFile): UserHook | z.ZodError;
}

const triggerAliases = new Map<string, Trigger>([
  ['pre_tool_execution', 'pre_tool'],
  ['pre_tool_use', 'pre_tool'],
  ['before_tool', 'pre_tool'],
  ['post_tool_execution', 'post_tool'],
  ['post_tool_use', 'post_tool'],
  ['after_tool', 'post_tool'],
  ['after_turn', 'turn_complete'],
  ['message_received', 'message'],
]);
const jsonEvents = ['pre_tool_use', 'post_tool_use', 'session_start', 'session_end', 'user_prompt_submit'];

/** A tool name is not a path, so `*` also matches slashes and dots. */
const toolGlobOptions = { nocase: true, bash: true, dot: true };

const textSchema = z.string('must be text').trim().min(1, 'is empty');
const booleanSchema = z.boolean('must be true or false, without quotes');
const commonShape = {
  name: textSchema,
  description: z.string('must be text').default(''),
  // A regular expression would match no tool, and so silently disable the hook.
  matcher: z
    .string('must be text')
    .regex(/^[^^$()+{}!\\]*$/, 'must be names or globs with | between, such as Edit|mcp__*')
    .default(''),
  on_error: createChoiceSchema('allow', 'deny').default('allow'),
};
const tomlShape = { ...commonShape, trigger: createTriggerListSchema(triggers), enabled: booleanSchema.default(true) };
const webhookShape = {
  ...tomlShape,
  url: z.url({ protocol: /^https?$/, error: 'must be an address that starts with http:// or https://' }),
  method: createChoiceSchema('post', 'put', 'patch', 'get', 'delete').default('post'),
  headers: z
    .record(
      z.string().regex(/^[\w.-]+$/),
      z.string('must be text').regex(/^[\t -~]*$/, 'must be one line of ASCII'),
      'must be a table of header names and values',
    )
    .default({}),
  ca: textSchema.optional(),
  timeout_secs: createRangeSchema(0.01, 600).default(10),
  retries: createRangeSchema(0, 10).int('must be a whole number').default(2),
};

export const scriptFormat: EntryFormat = defineFormat(
  {
    ...tomlShape,
    script: textSchema,
    script_type: createChoiceSchema('shell', 'bash', 'python').optional(),
    timeout_secs: createRangeSchema(0.01, 600).default(2),
  },
  (entry, source) => {
    const isPython = entry.script_type ? entry.script_type === 'python' : /\.py$/i.test(entry.script);
    const path = resolve(dirname(source.path), entry.script);
    return { ...toCommonFields(entry, source), kind: 'script', path, interpreter: isPython ? 'python3' : 'bash' };
  },
);

export const webhookFormat: EntryFormat = defineFormat(webhookShape, toWebhook);

export const batchFormat: EntryFormat = defineFormat(
  {
    ...webhookShape,
    trigger: tomlShape.trigger.default([...triggers]),
    batch_size: createRangeSchema(1, 1000).int('must be a whole number').default(10),
    flush_interval_ms: createRangeSchema(0, 3_600_000).default(1000),
  },
  (entry, source) => ({
    ...toWebhook(entry, source),
    batch: { size: entry.batch_size, flushMs: entry.flush_interval_ms },
  }),
);

export const commandFormat: EntryFormat = defineFormat(
  {
    ...commonShape,
    event: createTriggerListSchema(jsonEvents),
    command: textSchema,
    timeout_ms: createRangeSchema(10, 600_000).default(10_000),
    disabled: booleanSchema.default(false),
  },
  ({ event, disabled, timeout_ms, command, ...entry }, source) => ({
    ...toCommonFields({ ...entry, trigger: event, enabled: !disabled, timeout_secs: timeout_ms / 1000 }, source),
    kind: 'command',
    command,
  }),
);

type Entry<Shape extends z.ZodRawShape> = z.infer<z.ZodObject<Shape, z.core.$strict>>;

function defineFormat<Shape extends z.ZodRawShape>(
  shape: Shape,
  build: (entry: Entry<Shape>, source: UserHookFile) => UserHook,
): EntryFormat {
  const schema = z.strictObject(shape, 'must be a table of keys');
  return {
    keys: Object.keys(shape),
    parse(entry, source) {
      const result = schema.safeParse(entry, { reportInput: true });
      return result.success ? build(result.data, source) : result.error;
    },
  };
}

function toCommonFields(
  entry: Entry<typeof tomlShape> & { timeout_secs: number },
  source: UserHookFile,
): Omit<UserHook, 'kind'> {
  const patterns = entry.matcher.replaceAll('.*', '*').match(/[^|,\s]+/g);
  return {
    name: entry.name,
    description: entry.description,
    source,
    triggers: entry.trigger,
    matchesTool: patterns ? picomatch(patterns, toolGlobOptions) : () => true,
    isEnabled: entry.enabled,
    timeoutMs: Math.round(entry.timeout_secs * 1000),
    deniesOnError: entry.on_error === 'deny',
  };
}

function toWebhook(entry: Entry<typeof webhookShape>, source: UserHookFile): UserHook & { kind: 'webhook' } {
  const { url, method, headers, retries } = entry;
  const caPath = entry.ca && resolve(dirname(source.path), entry.ca);
  return {
    ...toCommonFields(entry, source),
    kind: 'webhook',
    url,
    method: method.toUpperCase(),
    headers,
    retries,
    caPath,
  };
}

function createTriggerListSchema(choices: readonly string[]): z.ZodType<Trigger[]> {
  const inputSchema = z.union([textSchema, z.array(textSchema)], 'must be text');
  return inputSchema.transform((value, context) => {
    const words = [value].flat().flatMap((part) => part.match(/[^\s,]+/g) ?? []);
    const found = (words.length > 0 ? words : ['']).flatMap((word) => {
      const name = [...triggers, ...triggerAliases.keys()].find(
        (known) => normalizeTriggerName(known) === normalizeTriggerName(word),
      );
      const trigger = triggerAliases.get(name ?? '') ?? triggers.find((known) => known === name);
      if (trigger) return trigger;
      const message = `'${word}' is unknown.${formatSuggestion(word.toLowerCase(), choices)} Choose from: ${choices.join(', ')}`;
      context.issues.push({ code: 'custom', message, input: value });
      return [];
    });
    return [...new Set(found)];
  });
}

/** Returns the same value for `session_start`, `SessionStart` and `on_session_start`. */
function normalizeTriggerName(word: string): string {
  return word.toLowerCase().replace(/^on[_-]?|[_-]/g, '');
}

function createChoiceSchema(...choices: string[]): z.ZodString {
  return textSchema.toLowerCase().refine((word) => choices.includes(word), `must be one of: ${choices.join(', ')}`);
}

function createRangeSchema(min: number, max: number): z.ZodNumber {
  const message = `must be a number from ${min} to ${max}`;
  return z.number(`${message}, without quotes`).min(min, message).max(max, message);
}
