import { basename } from 'node:path';
import { HcomError } from '../../lib/errors.ts';

/** A program and its arguments, which may contain the placeholders `{prompt}` and `{files}`. */
export type CommandTemplate = readonly [program: string, ...args: string[]];

const placeholderPattern = /\{(prompt|files)\}/g;

/** Throws if a placeholder would make the sender's text the program name or part of a shell script. */
export function assertSafeTemplate(template: CommandTemplate): void {
  if (template[0].match(placeholderPattern))
    throw new HcomError('{prompt} and {files} are allowed only in the arguments.');
  if (!findShellScript(template)?.match(placeholderPattern)) return;
  throw new HcomError(`the shell would run the sender's text. Pass it as an argument: sh -c 'echo "$1"' sh {prompt}`);
}

/** The shell may follow another program, as in `timeout 5 sh -c`, and more options may follow its `-c`. */
function findShellScript(argv: readonly string[]): string | undefined {
  const shellIndex = argv.findIndex((arg) => /^(ba|da|fi|k|z)?sh$/.test(basename(arg)));
  const flagIndex =
    shellIndex < 0 ? -1 : argv.findIndex((arg, index) => index > shellIndex && /^-[a-z]*c[a-z]*$/.test(arg));
  return flagIndex < 0 ? undefined : argv.slice(flagIndex).find((arg) => !arg.startsWith('-'));
}

export function hasPlaceholder([, ...args]: CommandTemplate, name: 'prompt' | 'files'): boolean {
  return args.some((arg) => arg.includes(`{${name}}`));
}

/** An argument with `{files}` is repeated for each file, and omitted if `files` is empty. */
export function expandArguments([, ...args]: CommandTemplate, prompt: string, files: readonly string[]): string[] {
  const endOfOptions = args.includes('--') ? args.indexOf('--') : args.length;
  return args.flatMap((arg, index) => {
    // A leading space keeps the prompt from being parsed as an option.
    const text = arg.startsWith('{prompt}') && prompt.startsWith('-') && index < endOfOptions ? ` ${prompt}` : prompt;
    const expand = (file: string): string =>
      arg.replace(placeholderPattern, (_, name) => (name === 'prompt' ? text : file));
    return arg.includes('{files}') ? files.map(expand) : [expand('')];
  });
}
