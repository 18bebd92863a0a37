import type { ParsedScreen, Screen } from '../agent-cli.ts';
import { parseDialog } from '../common/dialogs.ts';
import { findPromptBox, parsePromptDraft } from '../common/prompt-box.ts';
import { joinWrappedRows, parseStyledRows } from '../common/styled-rows.ts';

export function parseScreen({ rows: capturedRows, cursor }: Screen): ParsedScreen {
  const rows = parseStyledRows(capturedRows);
  const box = cursor?.isVisible === false ? undefined : findPromptBox(rows, cursor);
  const promptSymbol = /^[❯!](?= |$)/.exec(box?.inside[0]?.text ?? '')?.[0];
  if (!box || !promptSymbol) return parseDialog(rows);
  const draft = (promptSymbol === '!' ? promptSymbol : '') + parsePromptDraft(box.inside, 2, cursor);
  return {
    view: 'prompt',
    draft,
    isBusy: /^ ?[○◎◉●∙] |\besc (interrupt|edit prompt)/.test(joinWrappedRows(box.footer)),
  };
}
