/** Growable binary output and checked binary input. Numbers are big-endian. */

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** UTF-8 for `text`. */
export function toBytes(text: string): Uint8Array<ArrayBuffer> {
  return encoder.encode(text);
}

/** The text of UTF-8 `bytes`. */
export function toText(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

/** Joins `parts` into a new array. */
export function concatBytes(parts: readonly Uint8Array[]): Uint8Array {
  const out = new ByteWriter(parts.reduce((sum, part) => sum + part.length, 0));
  for (const part of parts) out.raw(part);
  return out.bytes;
}

/** Appends to a buffer that grows as needed. Hot loops call `reserve` and write `bytes` directly. */
export class ByteWriter {
  bytes: Uint8Array;
  length = 0;

  constructor(capacity = 256) {
    this.bytes = new Uint8Array(capacity);
  }

  /** Makes room for `count` more bytes and returns the buffer. */
  reserve(count: number): Uint8Array {
    if (this.length + count > this.bytes.length) {
      const grown = new Uint8Array(Math.max(this.length + count, this.bytes.length * 2));
      grown.set(this.view());
      this.bytes = grown;
    }
    return this.bytes;
  }

  u8(value: number): void {
    this.reserve(1)[this.length++] = value;
  }

  u16(value: number): void {
    const bytes = this.reserve(2);
    bytes[this.length++] = value >> 8;
    bytes[this.length++] = value;
  }

  i32(value: number): void {
    this.u16(value >>> 16);
    this.u16(value);
  }

  raw(data: Uint8Array): void {
    this.reserve(data.length).set(data, this.length);
    this.length += data.length;
  }

  /** `data`, after its length. */
  block(data: Uint8Array): void {
    this.i32(data.length);
    this.raw(data);
  }

  /** What has been written; valid until the next write. */
  view(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }
}

/** Where long data is read from a piece at a time. A piece is valid until the next is asked for. */
export interface PieceSource {
  i32(): number;
  raw(count: number): Uint8Array;
  block(): Uint8Array;
}

/** Reads what {@link ByteWriter} wrote, and throws past the end. */
export class ByteReader implements PieceSource {
  constructor(readonly bytes: Uint8Array, public offset = 0) {}

  get done(): boolean {
    return this.offset >= this.bytes.length;
  }

  u8(): number {
    if (this.offset >= this.bytes.length) throw new RangeError("truncated data");
    return this.bytes[this.offset++];
  }

  u16(): number {
    return this.u8() << 8 | this.u8();
  }

  i32(): number {
    return this.u16() << 16 | this.u16();
  }

  raw(count: number): Uint8Array {
    if (count < 0 || this.offset + count > this.bytes.length) {
      throw new RangeError("truncated data");
    }
    return this.bytes.subarray(this.offset, this.offset += count);
  }

  block(): Uint8Array {
    return this.raw(this.i32());
  }
}
