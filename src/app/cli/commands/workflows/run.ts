import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../../../core/runtime/package.ts';
import {
  getScriptsDirectory,
  listUntrustedScriptFiles,
  listUserScripts,
  readScriptSummary,
  runUserScript,
} from '../../../../features/workflows/user-scripts.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { formatSuggestion, toSingleLine } from '../../../../lib/text/format.ts';
import { formatTable } from '../../../../lib/text/table.ts';
import type { Command } from '../../command.ts';
import type { CommandContext } from '../../context.ts';
import { formatCommandHelp } from '../../help.ts';
import { parseCommandArgs } from '../../parse.ts';
import { bundledWorkflows } from './bundled/bundled.ts';

export const command: Command<{ readonly source?: boolean }> = {
  usage: ['run', 'run WORKFLOW [ARGS…]', 'run WORKFLOW --help|--source'],
  summary: 'List, explain and run workflows',
  details:
    `The bundled ones are ${[...bundledWorkflows.keys()].join(', ')}. Your own are NAME.sh and NAME.py in ` +
    '$HCOM_DIR/scripts/, and override a bundled one of the same name.',
  options: [['--source', 'print the workflow, and run nothing']],
  examples: ['hcom run', 'hcom run debate --help', 'hcom run review luna'],
  allowsUnknownOptions: true,
  forwardsHelpOption: true,

  run(context, invocation) {
    const { options, operands, trailingArgs, callerName, sections } = invocation;
    const [workflowOperand, ...words] = operands;
    if (workflowOperand === undefined)
      return options.source ? throwUnknownWorkflow(context, '') : printWorkflowList(context);
    const workflowName = workflowOperand.toLowerCase();
    const script = listUserScripts(context.runtime.paths).find((script) => script.name === workflowName);
    if (script && options.source) return printText(context, readFileSync(script.path, 'utf8'));
    if (script) {
      const identity = callerName === undefined ? [] : ['--name', invocation.getCaller().agent?.name ?? callerName];
      return runUserScript(
        context.runtime.paths,
        script,
        [...identity, ...words, ...(trailingArgs ? ['--', ...trailingArgs] : [])],
        context,
      );
    }
    const workflow = bundledWorkflows.get(workflowName) ?? throwUnknownWorkflow(context, workflowOperand);
    const title = `run ${workflowName}`;
    if (options.source)
      return printText(context, readFileSync(join(packageRoot, `src/features/workflows/${workflowName}.ts`), 'utf8'));
    if (words.includes('--help') || words.includes('-h'))
      return printText(context, formatCommandHelp(title, workflow, sections));
    return workflow.run(context, { ...invocation, ...parseCommandArgs(workflow, title, words) });
  },
};

function printWorkflowList(context: CommandContext): number {
  const { paths } = context.runtime;
  const scripts = listUserScripts(paths);
  const userRows = scripts.map((script) => {
    const first = scripts.find(({ name }) => name === script.name) ?? script;
    return [
      `  ${toSingleLine(script.name, 80)}`,
      first === script ? readScriptSummary(script) : '(a second file; it is not run)',
    ];
  });
  const bundledRows = [...bundledWorkflows].map(([name, { summary }]) => [
    `  ${name}`,
    scripts.some((script) => script.name === name) ? '(replaced by yours)' : summary,
  ]);
  const hasUntrustedScripts = scripts.length > 0 && listUntrustedScriptFiles(paths).length > 0;
  const paragraphs = [
    `Bundled:\n${formatTable(bundledRows)}`,
    `Yours, in ${getScriptsDirectory(paths)}:\n${formatTable(userRows) || '  none; to write one, see: hcom run docs --scripts\n'}`,
    hasUntrustedScripts && 'Yours will not run until you have read and trusted them: hcom hooks trust --dry-run\n',
    'Each has --help and --source.\n',
  ];
  return printText(context, paragraphs.filter(Boolean).join('\n'));
}

function throwUnknownWorkflow({ runtime }: CommandContext, workflowOperand: string): never {
  if (workflowOperand === '' || workflowOperand.startsWith('-'))
    throw new HcomError('specify a workflow first. See: hcom run');
  const names = [...listUserScripts(runtime.paths).map(({ name }) => name), ...bundledWorkflows.keys(), 'docs'];
  throw new HcomError(
    `no workflow is named '${workflowOperand}'.${formatSuggestion(workflowOperand, names)} See: hcom run`,
  );
}

function printText({ writeStdout }: CommandContext, text: string): number {
  writeStdout(text);
  return 0;
}
