import { quote } from 'shlex';
import { createScript, runShell, type Step } from '../model/script.ts';
import type { RealCli } from '../support/real-cli.ts';

/** A message from a workflow, as the model received it. */
export interface WorkflowMessage {
  id: string;
  /** The recipient's display name. */
  to: string;
  text: string;
  /** The text of the request's entries before this message. */
  precedingText: string;
  cli: string;
}

const messagePattern = /\[\w+:[\w-]+ #(\d+)\] \w+-workflow(?: \(via [\w-]+\))? → ([\w-]+):\n> (.*)/s;

export const sendReply = (id: string, text: string) => runShell(`hcom send --reply-to ${id} -- ${quote(text)}`);

/** `wrapCli` makes a CLI's model run `respond(message)` for each message from a workflow. `messages` records them. */
export function createResponder(respond: (message: WorkflowMessage) => Step[]) {
  const messages: WorkflowMessage[] = [];
  const scripts = new Map<string, string>();
  const wrapCli = (cli: RealCli): RealCli => {
    const parseRequest = (body) =>
      cli.dialect.parseRequest(body).map((entry, index, entries) => {
        const [, id, to, text] = (entry.from === 'input' && messagePattern.exec(entry.text)) || [];
        if (!id) return entry;
        if (!scripts.has(id)) {
          const precedingTexts = entries.slice(0, index).map((entry) => entry.text);
          const message = { id, to, text, precedingText: precedingTexts.join('\n'), cli: cli.name };
          messages.push(message);
          scripts.set(id, createScript(...respond(message)));
        }
        return { ...entry, text: `${entry.text} ${scripts.get(id)}` };
      });
    return { ...cli, dialect: { ...cli.dialect, parseRequest } };
  };
  return { messages, wrapCli };
}
