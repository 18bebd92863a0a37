import { join, relative } from 'node:path';
import { messageTypes } from '../../../../core/messaging/message-types.ts';
import { lockInboxDirectory, runBridge } from '../../../../features/file-inboxes/bridge.ts';
import { getInboxFileName } from '../../../../features/file-inboxes/inbox-directory.ts';
import {
  type BridgeDirectories,
  resolveBridgeDirectories,
} from '../../../../features/file-inboxes/resolve-directories.ts';
import { HcomError } from '../../../../lib/errors.ts';
import type { Command } from '../../command.ts';
import { runForegroundAgent } from '../../run-in-process-agent.ts';

interface Options {
  readonly dir?: string;
  readonly memory?: string;
  readonly tag?: string;
}

export const command: Command<Options> = {
  usage: ['bridge NAME [OPTIONS]'],
  summary: 'Connect an agent that can only read and write files',
  details:
    'It runs until Ctrl-C or hcom kill. Messages for NAME are appended to NAME-inbox.jsonl, and a line that the agent ' +
    'appends to OTHER-inbox.jsonl goes to OTHER. It prints instructions to give to the agent.',
  options: [
    ['--dir <directory>', 'the directory of the inbox files (default .agent-comms)'],
    ['--memory <directory>', 'notify the agents when files in this directory change'],
    ['--tag <tag>', 'also receive messages to @TAG'],
  ],
  examples: ['hcom bridge scribe', 'hcom bridge scribe --dir mail --memory notes'],
  maxOperands: 1,

  async run(context, { options: { dir = '.agent-comms', memory, tag }, operands: [name] }) {
    const { runtime, cwd, signal, writeStdout } = context;
    if (!name) throw new HcomError('specify a name for the agent: hcom bridge scribe');
    const directories = resolveBridgeDirectories(cwd, { dir, memory });
    const releaseLock = lockInboxDirectory(runtime, directories.inboxDirectory);
    try {
      return await runForegroundAgent(
        context,
        { name, tag, tool: 'bridge', directory: directories.workspace },
        (agent) =>
          runBridge(runtime, agent, directories, {
            signal,
            onReady: () =>
              writeStdout(
                `The bridge ${agent.name} is ready. Tell its agent:\n\n${formatBridgeInstructions(agent.name, directories)}\n\n`,
              ),
            report: (line) => writeStdout(`${line}\n`),
          }),
      );
    } finally {
      releaseLock();
    }
  },
};

function formatBridgeInstructions(name: string, { inboxDirectory: directory, workspace }: BridgeDirectories): string {
  const toDisplayPath = (fileName: string): string => join(relative(workspace, directory) || directory, fileName);
  return [
    `You are ${name} on a team of agents. Your mail is in ${toDisplayPath(getInboxFileName(name))}, one JSON`,
    `object on each line. Note how many lines you have read in ${toDisplayPath(`cursor-${name}.json`)}.`,
    `To write to OTHER, append one line to ${toDisplayPath(getInboxFileName('OTHER'))}:`,
    '{"id":"a new id","type":"notify","content":"text","in_reply_to":"the id that you answer"}',
    `The types are ${messageTypes.join(', ')}.`,
    `Attach files within ${workspace} with "attachments":[{"path":"…"}].`,
    `${toDisplayPath('heartbeat.json')} lists the team and has the current time.`,
  ]
    .map((line) => `  ${line}`)
    .join('\n');
}
