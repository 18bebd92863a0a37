export { assertValidKey } from './keys.ts';
export { borrowPane, openHere, openPanes } from './open.ts';
export {
  alertUser,
  capturePanes,
  closePanes,
  findTerminalStatusTarget,
  focusPane,
  getPaneStates,
  labelPanes,
  publishOptions,
  sendPaneInput,
} from './panes.ts';
export { assertPresetUsable, describeTerminals } from './presets.ts';
export { findBash, findProgram } from './programs.ts';
export type * from './types.ts';
