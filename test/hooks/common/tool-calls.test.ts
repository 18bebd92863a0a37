import { expect, test } from 'vitest';
import { createToolCall } from '../../../hooks/common/tool-calls.ts';

const names = { shells: ['bash'], editors: ['edit', 'apply_patch'] };
const listWrites = (name: string, input: unknown) => createToolCall(names, 'id', name, input, '/project').writes;
const patch =
  '*** Begin Patch\n*** Update File: a.ts\n*** Move to: b.ts\n@@\n-x\n+y\n*** Delete File: /c.ts\n*** End Patch';

test('writes lists the file of an edit tool, and is empty for a read tool', () => {
  expect(listWrites('edit', { filePath: 'src/../a.ts' })).toEqual(['/project/a.ts']);
  expect(listWrites('read', { filePath: 'a.ts' })).toEqual([]);
});

test.each([patch, { patchText: patch }])('writes lists every file in a patch', (input) => {
  expect(listWrites('apply_patch', input)).toEqual(['/project/a.ts', '/project/b.ts', '/c.ts']);
});
