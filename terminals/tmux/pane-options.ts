import { replaceControlCharacters } from '../text.ts';
import type { Label, Pane } from '../types.ts';
import { buildConditional, type Command, escapeStyles, type Server } from './client.ts';

/** Two options, so that borrowing a pane opened by hcom does not overwrite its original ownership token. */
export const ownershipOptions = { opened: '@hcom-proof', borrowed: '@hcom-loan' };

const labelOptions = ['@hcom-name', '@hcom-state', '@hcom-unread'];
const defaultBorderFormat = '#{?pane_active,#[reverse],}#{pane_index}#[default] "#{pane_title}"';
const labelledBorderFormat =
  '#{?@hcom-name,#{?pane_active,#[reverse],} #{@hcom-name} #[default]#{?@hcom-state, #{@hcom-state} ,}' +
  `#{?@hcom-unread,· #{@hcom-unread} unread ,},${defaultBorderFormat}}`;
const borderOptions = [
  {
    option: 'pane-border-status',
    value: 'top',
    isDefault: '#{==:#{pane-border-status},off}',
    isSet: '#{==:#{pane-border-status},top}',
  },
  {
    option: 'pane-border-format',
    value: labelledBorderFormat,
    // `?` matches the characters that a format cannot quote. `*` allows the suffix that newer versions append.
    isDefault: `#{m:${defaultBorderFormat.replace(/[^\w ]/g, '?')}*,#{pane-border-format}}`,
    isSet: '#{m:*@hcom-name*,#{pane-border-format}}',
  },
];

export function toPane({ binary, socket }: Server, id: string, ownershipToken: string): Pane {
  return { terminal: 'tmux', server: socket, id, ownershipToken, extra: { binary } };
}

export function getOwnershipOption(pane: Pane): string {
  return pane.isBorrowed ? ownershipOptions.borrowed : ownershipOptions.opened;
}

/** Builds a format that is true while the pane has its `ownershipToken` and has not been respawned. */
export function buildOwnershipTest(pane: Pane): string {
  return `#{m:${pane.ownershipToken}-#{?pane_dead,*,#{pane_pid}},#{${getOwnershipOption(pane)}}}`;
}

export function guardByOwnership(pane: Pane, then: Command[], otherwise?: Command[]): Command {
  return buildConditional(pane.id, buildOwnershipTest(pane), then, otherwise);
}

export function buildMarkCommands(id: string, option: string, ownershipToken: string): Command[] {
  return [
    ['set', '-pF', '-t', id, option, `${ownershipToken}-#{pane_pid}`],
    // With synchronize-panes on, input would be copied between this pane and the others in its window.
    ['set', '-p', '-t', id, 'synchronize-panes', 'off'],
  ];
}

export function buildLabelCommands(id: string, { name, state, unread }: Label): Command[] {
  const values = [escapeStyles(replaceControlCharacters(name)), state ?? '', String(unread)];
  return labelOptions.map((option, index) => ['set', '-p', '-t', id, option, values[index] ?? '']);
}

/** Shows labels in the window's pane borders. Changes only options that have their default value. */
export function buildBorderCommands(id: string): Command[] {
  return borderOptions.map(({ option, value, isDefault, isSet }) =>
    buildConditional(id, isDefault, [
      ['set', '-wqo', '-t', id, option, value],
      buildConditional(id, isSet, [['set', '-w', '-t', id, `@hcom-set-${option}`, '1']]),
    ]),
  );
}

/** Clears a pane's label, and restores the window's border options if no labelled pane remains. */
export function buildClearLabelCommands(id: string): Command[] {
  return [
    ...[...labelOptions, 'synchronize-panes'].map((option) => ['set', '-pu', '-t', id, option]),
    ...borderOptions.map(({ option, isSet }) =>
      buildConditional(id, `#{?#{P:#{?@hcom-name,1,}},0,#{&&:#{@hcom-set-${option}},${isSet}}}`, [
        ['set', '-wu', '-t', id, option],
        ['set', '-wu', '-t', id, `@hcom-set-${option}`],
      ]),
    ),
  ];
}
