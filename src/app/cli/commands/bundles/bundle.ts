import { listBundleChain, requireBundle } from '../../../../features/bundles/bundles.ts';
import { formatBundleHeading, formatBundleTable, toBundleJson } from '../../../../features/bundles/format.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import { type Bundle, listLatestBundles } from '../../../../store/bundles.ts';
import { createChoiceParser, parseNonNegativeInteger, parseOperand } from '../../../input/value-parsers.ts';
import type { Command } from '../../command.ts';

interface Options {
  readonly last?: number;
  readonly json?: boolean;
}

export const command: Command<Options> = {
  usage: ['bundle [list] [--last N]', 'bundle show ID', 'bundle chain ID'],
  summary: 'Show bundles: handoffs that reference events, files and parts of a conversation',
  details: 'chain follows --extends back to the first bundle. An id prefix is enough.',
  options: [
    ['--last <count>', 'how many to list (default 20)', parseNonNegativeInteger],
    ['--json', 'print JSON'],
  ],
  examples: ['hcom bundle', 'hcom bundle show 3f2a', 'hcom bundle chain bundle:3f2a9c01 --json'],
  maxOperands: 2,

  run({ runtime: { store }, writeStdout }, { options: { last = 20, json }, operands: [actionOperand = 'list', id] }) {
    const action = parseOperand(actionOperand, createChoiceParser('list', 'show', 'chain'));
    if (action === 'show') {
      const bundle = requireBundle(store, id);
      writeStdout(json ? `${stringifySorted(toBundleJson(bundle))}\n` : formatBundleHeading(bundle));
    } else if (action === 'chain') {
      const chain = listBundleChain(store, requireBundle(store, id));
      writeStdout(json ? `${stringifySorted(chain.map(toBundleJson))}\n` : formatBundleTable(chain));
    } else {
      if (id !== undefined) throw new HcomError(`unexpected argument '${id}'. To see one bundle: hcom bundle show ID`);
      const bundles = listLatestBundles(store, last);
      writeStdout(json ? `${stringifySorted(bundles.map(toBundleListJson))}\n` : formatBundleTable(bundles));
    }
    return 0;
  },
};

function toBundleListJson({
  id,
  timestamp,
  data: { bundle_id, title, description, created_by, refs },
}: Bundle): object {
  return { id, bundle_id, title, description, created_by, events: refs.events, timestamp };
}
