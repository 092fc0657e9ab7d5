/** A frame is a line of JSON. If that has a `length`, so many raw bytes follow, as encoding them would delay each call. */

export function framed(head: object, bytes?: Buffer): Buffer {
  const line = Buffer.from(`${JSON.stringify({ ...head, length: bytes?.length })}\n`);
  return bytes ? Buffer.concat([line, bytes]) : line;
}

/** Hands on a frame's bytes as they come, in as many parts. */
export class FrameReader<Head extends object> {
  #line: Buffer[] = [];
  #open: { head: Head; missing: number } | null = null;
  /** The size of the line that has yet to end. */
  held = 0;

  constructor(
    /** A line that gives no head is passed over. */
    private readonly parse: (line: string) => Head | undefined,
    private readonly take: (head: Head, bytes: Buffer) => void,
  ) {}

  feed(chunk: Buffer): void {
    for (let rest = chunk; rest.length > 0; )
      rest = this.#open ? this.#readBytes(this.#open, rest) : this.#readLine(rest);
  }

  #readBytes(open: { head: Head; missing: number }, chunk: Buffer): Buffer {
    const bytes = chunk.subarray(0, open.missing);
    open.missing -= bytes.length;
    if (open.missing === 0) this.#open = null;
    this.take(open.head, bytes);
    return chunk.subarray(bytes.length);
  }

  #readLine(chunk: Buffer): Buffer {
    const end = chunk.indexOf(0x0a) + 1;
    const part = end > 0 ? chunk.subarray(0, end) : chunk;
    this.#line.push(part);
    this.held = end > 0 ? 0 : this.held + part.length;
    const head = end > 0 && this.parse(Buffer.concat(this.#line.splice(0)).toString());
    if (head && 'length' in head && typeof head.length === 'number' && head.length > 0) {
      this.#open = { head, missing: head.length };
    } else if (head) this.take(head, Buffer.alloc(0));
    return chunk.subarray(part.length);
  }
}
