import { type ExchangeBuilder, toAdditionDiff } from './exchanges.ts';
import { asObject, asObjectArray, asString } from './json.ts';
import { createToolCall, findPatch, listInputFiles, type ToolNames } from './tool-calls.ts';

interface ToolOutcome {
  readonly error?: string | false;
  /** Text that a hook appended to the result. */
  readonly hookContext?: string;
  /** The diff that the CLI saved. Defaults to one built from the call's input. */
  readonly diff?: string;
}

/** Records the tool calls of one exchange and their outcomes. */
export class ToolCallRecorder {
  /** `index` points into the builder's `tools`, and is -1 once the call has ended. */
  readonly #calls = new Map<unknown, { index: number; diff: string }>();
  readonly #builder: ExchangeBuilder;
  readonly #names: ToolNames;

  constructor(builder: ExchangeBuilder, names: ToolNames) {
    this.#builder = builder;
    this.#names = names;
  }

  start(id: unknown, name: unknown, input: unknown): void {
    if (this.#calls.has(id)) return;
    const call = createToolCall(this.#names, id, asString(name) ?? '', input, '/');
    this.#calls.set(id, { index: this.#builder.tools.length, diff: call.writes.length > 0 ? buildDiff(input) : '' });
    this.#builder.tools.push({
      name: call.name,
      isError: false,
      file: listInputFiles(input)[0],
      command: call.command,
    });
  }

  /** Ignores repeated calls for the same `id`. */
  end(id: unknown, { error, hookContext, diff: savedDiff }: ToolOutcome): void {
    const { index = -1, diff: inputDiff = '' } = this.#calls.get(id) ?? {};
    const tool = this.#builder.tools[index];
    if (!tool) return;
    this.#calls.set(id, { index: -1, diff: '' });
    this.#builder.addHookContext(hookContext ?? '');
    this.#builder.endedOnError = false;
    const diff = savedDiff ?? inputDiff;
    if (typeof error === 'string') {
      this.#builder.tools[index] = { ...tool, isError: true };
      this.#builder.addError(tool.name, error);
    } else if (tool.file && diff) this.#builder.edits.push({ file: tool.file, diff });
  }
}

function buildDiff(input: unknown): string {
  const { content, file_text, edits } = asObject(input);
  const fileContent = asString(content ?? file_text);
  if (fileContent !== undefined) return toAdditionDiff(fileContent);
  const changes = asObjectArray(edits ?? [input]).flatMap((edit) => [
    asString(edit.old_string ?? edit.oldString ?? edit.old_str ?? edit.oldText)?.replace(/^/gm, '-') ?? [],
    asString(edit.new_string ?? edit.newString ?? edit.new_str ?? edit.newText)?.replace(/^/gm, '+') ?? [],
  ]);
  return changes.flat().join('\n') || (findPatch(input) ?? '');
}
