import { createOpenCodeVariant } from './opencode.ts';

export const kilo = createOpenCodeVariant('kilo');
