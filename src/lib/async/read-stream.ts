/** Reads up to `maxBytes` of `chunks`, and no further. To detect a longer stream, ask for one byte more than the limit. */
export async function readAtMost(chunks: AsyncIterable<Buffer>, maxBytes: number): Promise<Buffer> {
  const buffers: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    buffers.push(chunk);
    size += chunk.length;
    if (size >= maxBytes) break;
  }
  return Buffer.concat(buffers, Math.min(size, maxBytes));
}
