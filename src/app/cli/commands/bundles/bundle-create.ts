import { statSync } from 'node:fs';
import type { Caller } from '../../../../core/agents/caller.ts';
import { resolveSendablePath } from '../../../../core/messaging/attachments.ts';
import { maxBodyBytes } from '../../../../core/messaging/body.ts';
import { resolveSender } from '../../../../core/messaging/sender.ts';
import { type BundleInput, createBundle } from '../../../../features/bundles/bundles.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { readText } from '../../../../lib/fs/files.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import { runIdempotently } from '../../../../store/idempotency-keys.ts';
import { type BundleOptions, bundleOptions, parseBundleOptions } from '../../bundle-options.ts';
import type { Command } from '../../command.ts';
import type { CommandContext } from '../../context.ts';

interface Options extends BundleOptions {
  readonly bundle?: string;
  readonly bundleFile?: string;
  readonly json?: boolean;
}

export const command: Command<Options> = {
  usage: ['bundle create TITLE --description TEXT [OPTIONS]', 'bundle create --bundle JSON|--bundle-file PATH'],
  summary: 'Create a bundle, and print its id',
  details:
    'To create and send one in one step, pass these options to hcom send. hcom bundle prepare suggests what to ' +
    'include.',
  options: [
    ...bundleOptions,
    ['--bundle <json>', 'the whole bundle as {title, description, refs: {events, files, transcript}, extends}'],
    ['--bundle-file <path>', 'the same, from a file'],
    ['--json', 'print JSON'],
  ],
  examples: [
    "hcom bundle create 'Parser fix' --description 'tests pass; docs are left' --files src/parse.ts --transcript 3-9 --name luna",
  ],
  maxOperands: 1,

  async run(context, { options, operands: [title = options.title], getCaller }) {
    const { store } = context.runtime;
    const bundleInput = await readBundleInput(context, getCaller(), { ...options, title });
    const author = { caller: getCaller(), sender: resolveSender(getCaller()), origin: context };
    const id = await store.writeDurably(() =>
      runIdempotently(store, context.requestId, () => createBundle(store, bundleInput, author)),
    );
    context.writeStdout(`${options.json ? stringifySorted({ bundle_id: id }) : id}\n`);
    return 0;
  },
};

async function readBundleInput(context: CommandContext, caller: Caller, options: Options): Promise<BundleInput> {
  const { bundle, bundleFile } = options;
  const bundleInput = parseBundleOptions(options);
  if ([bundleInput, bundle, bundleFile].filter((source) => source !== undefined).length !== 1) {
    throw new HcomError('pass either a title with options, --bundle or --bundle-file. See: hcom bundle create --help');
  }
  if (bundleInput) return bundleInput;
  // The zod validator would raise the daemon's memory use permanently.
  context.requireOwnProcess();
  const { parseBundleInput } = await import('../../../../features/bundles/parse-input.ts');
  if (bundleFile === undefined) return parseBundleInput(bundle ?? '', '--bundle');
  const path = resolveSendablePath(caller, context, bundleFile);
  const stat = statSync(path);
  if (stat.isFile() && stat.size <= maxBodyBytes) return parseBundleInput(readText(path) ?? '', bundleFile);
  throw new HcomError(`${bundleFile} must be a file of up to ${maxBodyBytes} bytes.`);
}
