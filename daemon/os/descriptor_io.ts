/** Whole reads and writes on descriptors that block, such as those of files. */

import { systemError } from "../../system/libc.ts";
import { ByteReader, ByteWriter, type PieceSource } from "../../term/bytes.ts";
import { libc } from "./libc.ts";

export function writeWhole(fd: number, bytes: Uint8Array, action: string): void {
  while (bytes.length > 0) {
    const count = libc.write(fd, bytes);
    if (count < 0) throw systemError(action);
    bytes = bytes.subarray(count);
  }
}

/** Reads exactly what is asked for, or throws. */
export class DescriptorSource implements PieceSource {
  readonly #buffer = new ByteWriter();

  constructor(readonly fd: number) {}

  raw(count: number): Uint8Array {
    if (count < 0) throw new RangeError("a length is negative");
    const bytes = this.#buffer.reserve(count).subarray(0, count);
    for (let at = 0; at < count;) {
      const got = libc.read(this.fd, bytes.subarray(at));
      if (got <= 0) throw new RangeError("it ends too soon");
      at += got;
    }
    return bytes;
  }

  i32(): number {
    return new ByteReader(this.raw(4)).i32();
  }

  block(): Uint8Array {
    return this.raw(this.i32());
  }
}
