import type { Socket } from 'node:net';

/** The frame types that the daemon sends to the shim. docs/architecture.md lists them. */
export type Opcode = 'o' | 'p' | 'e' | 'f' | 'i' | 'd' | 'y' | 'c' | 'x' | 'n' | '.';

const emptyBuffer = Buffer.alloc(0);

/** The daemon's end of a connection from the shim. */
export class ShimConnection {
  readonly #socket: Socket;
  #chunks: Buffer[] = [];
  #bufferedBytes = 0;
  #writeBuffer = '';
  #frameCount = 0;
  #hasSentFilePath = false;
  #isClosed = false;
  #resumeReader = (): void => {};

  constructor(socket: Socket) {
    this.#socket = socket;
    socket.on('data', (chunk: Buffer) => {
      this.#chunks.push(chunk);
      this.#bufferedBytes += chunk.length;
      this.#resumeReader();
    });
    socket.on('error', () => {});
    socket.on('end', () => socket.destroy());
    socket.on('close', () => {
      this.#isClosed = true;
      this.#resumeReader();
    });
  }

  async readBytes(length: number, { canForceAck = true } = {}): Promise<Buffer> {
    while (this.#bufferedBytes < length) await this.#waitForData(canForceAck && this.#bufferedBytes > 0);
    return this.#consumeBytes(length);
  }

  /** Reads NUL-terminated fields until `isComplete` returns true. Throws after `maxBytes`. */
  async readFields(isComplete: (fields: readonly string[]) => boolean, maxBytes: number): Promise<string[]> {
    const fields: string[] = [];
    for (
      let consumedBytes = 0;
      consumedBytes + this.#bufferedBytes <= maxBytes;
      await this.#waitForData(consumedBytes + this.#bufferedBytes > 0)
    ) {
      if (!this.#chunks.at(-1)?.includes(0)) continue;
      const bytes = this.#concatChunks();
      let start = 0;
      for (let end = bytes.indexOf(0, start); end >= 0; end = bytes.indexOf(0, start)) {
        fields.push(bytes.toString('utf8', start, end));
        start = end + 1;
        if (isComplete(fields)) return this.readBytes(start).then(() => fields);
      }
      consumedBytes += this.#consumeBytes(start).length;
    }
    throw new Error(`the shim's request exceeds ${maxBytes} bytes`);
  }

  /** Buffers a frame until the next `flush`. A first frame with `text` also schedules a flush. */
  queueFrame(opcode: Opcode, argument = 0, text = ''): void {
    if (this.#writeBuffer === '' && text !== '') setImmediate(() => this.flush());
    this.#frameCount++;
    this.#hasSentFilePath ||= opcode === 'f';
    this.#writeBuffer += opcode + String(argument).padStart(9, '0') + text;
  }

  queueOutput(opcode: 'o' | 'e' | 'f', text: string): void {
    // A bash variable cannot contain NUL.
    const printable = text.replaceAll('\0', '');
    if (printable !== '') this.queueFrame(opcode, Buffer.byteLength(printable), printable);
  }

  /**
   * Sends the exit code. A single stdout frame and code 0 are merged into one `p` frame, which the shim handles
   * faster.
   */
  sendExit(code: number): void {
    const isSingleStdoutFrame = this.#frameCount === 1 && this.#writeBuffer.startsWith('o');
    if (code === 0 && isSingleStdoutFrame) this.#writeBuffer = `p${this.#writeBuffer.slice(1)}`;
    else this.queueFrame('x', code);
    this.flush();
    // Closing first makes the shim exit faster, but it also deletes any output file and discards unsent bytes.
    if (!this.#hasSentFilePath && this.#socket.writableLength === 0) this.#socket.destroy();
  }

  flush(): void {
    if (this.#writeBuffer !== '' && !this.#socket.destroyed) this.#socket.write(this.#writeBuffer);
    this.#writeBuffer = '';
  }

  #consumeBytes(length: number): Buffer {
    const buffer = this.#concatChunks();
    this.#chunks = buffer.length > length ? [buffer.subarray(length)] : [];
    this.#bufferedBytes -= length;
    return buffer.subarray(0, length);
  }

  #concatChunks(): Buffer {
    if (this.#chunks.length > 1) this.#chunks = [Buffer.concat(this.#chunks)];
    return this.#chunks[0] ?? emptyBuffer;
  }

  async #waitForData(shouldForceAck: boolean): Promise<void> {
    if (this.#isClosed) throw new Error('the shim closed the connection');
    // bash writes in several segments, and Nagle's algorithm holds the next one until our delayed ACK, 40 ms later. A
    // no-op frame carries the ACK immediately.
    if (shouldForceAck) this.queueFrame('.');
    this.flush();
    await new Promise<void>((resolve) => {
      this.#resumeReader = resolve;
    });
  }
}
