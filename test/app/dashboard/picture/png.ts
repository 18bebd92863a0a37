import { crc32, deflateSync } from 'node:zlib';

/** Converts the XWD framebuffer file of a 24-bit Xvfb to PNG. */
export function xwdToPng(xwd: Buffer) {
  const readField = (index: number) => xwd.readUInt32BE(4 * index);
  const [width, height, stride] = [readField(4), readField(5), readField(12)];
  const pixels = xwd.subarray(readField(0) + 12 * readField(19));
  const rowLength = 1 + 3 * width;
  const rows = Buffer.alloc(rowLength * height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++)
      rows.writeUIntBE(pixels.readUIntLE(y * stride + 4 * x, 3), y * rowLength + 1 + 3 * x, 3);
  }
  const header = Buffer.concat([encodeUint32(width), encodeUint32(height), Buffer.from([8, 2, 0, 0, 0])]);
  const chunks = [
    encodeChunk('IHDR', header),
    encodeChunk('IDAT', deflateSync(rows, { level: 9 })),
    encodeChunk('IEND', Buffer.alloc(0)),
  ];
  return Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), ...chunks]);
}

function encodeChunk(type: string, data: Buffer) {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([encodeUint32(data.length), body, encodeUint32(crc32(body))]);
}

function encodeUint32(value: number) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
