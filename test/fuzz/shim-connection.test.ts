import { EventEmitter } from 'node:events';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ShimConnection } from '../../src/app/daemon/shim-connection.ts';

/** Feeds `request` to a `ShimConnection` in chunks, cycling through `sizes`. */
async function receiveInChunks(request: string, sizes: number[], maxBytes = Infinity) {
  const socket = Object.assign(new EventEmitter(), { write() {} });
  const connection = new ShimConnection(socket);
  const fieldsPromise = connection
    .readFields((fields) => fields.at(-1) === '', maxBytes)
    .catch((error) => error.message);
  const bytes = Buffer.from(request);
  for (let offset = 0, chunkIndex = 0; offset < bytes.length; chunkIndex++) {
    const end = offset + sizes[chunkIndex % sizes.length];
    socket.emit('data', bytes.subarray(offset, end));
    offset = end;
    await yieldToEventLoop();
  }
  socket.emit('close');
  return { connection, fields: await fieldsPromise };
}

test('for any chunking of a request, its fields are parsed intact and the trailing bytes are kept', () => {
  const field = fc.string({ unit: fc.constantFrom(...'a=é😀\n'), minLength: 1 });
  const sizes = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 });
  const property = fc.asyncProperty(fc.array(field), sizes, async (sent, sizes) => {
    const { connection, fields } = await receiveInChunks(`${[...sent, ''].join('\0')}\0rest`, sizes);
    expect([fields, String(await connection.readBytes(4))]).toEqual([[...sent, ''], 'rest']);
  });
  return fc.assert(property, { seed: 1 });
});

test('parsed fields are not copied again for each later chunk', async () => {
  const concat = vi.spyOn(Buffer, 'concat');
  onTestFinished(() => concat.mockRestore());
  const request = `${'abc\0'.repeat(10_000)}\0`;
  expect((await receiveInChunks(request, [50])).fields).toHaveLength(10_001);
  const copied = concat.mock.results.reduce((total, { value }) => total + value.length, 0);
  expect(copied).toBeLessThan(2 * request.length);
});

test('parsed fields count towards maxBytes', async () => {
  const request = `${'abc\0'.repeat(100)}\0`;
  expect((await receiveInChunks(request, [10], 401)).fields).toHaveLength(101);
  expect((await receiveInChunks(request, [10], 400)).fields).toBe("the shim's request exceeds 400 bytes");
});
