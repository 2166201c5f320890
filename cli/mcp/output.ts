/** What one call of a tool has printed. */

import { ByteWriter, toText } from "../../term/bytes.ts";

/** Of more than this, the start and the end are kept. */
export const MAX_TOOL_OUTPUT: number = 64 * 1024;
const HEAD = MAX_TOOL_OUTPUT / 4, TAIL = MAX_TOOL_OUTPUT - HEAD;

export class CutOutput {
  readonly #kept = new ByteWriter();
  #dropped = 0;

  write(bytes: Uint8Array): void {
    this.#kept.raw(bytes);
    if (this.#kept.length > 4 * MAX_TOOL_OUTPUT) this.#cut();
  }

  get text(): string {
    this.#cut();
    const all = this.#kept.view();
    if (this.#dropped === 0) return toText(all);
    return `${
      toText(all.subarray(0, HEAD))
    }\n[${this.#dropped} bytes are left out: the limit is ${MAX_TOOL_OUTPUT}]\n${
      toText(all.subarray(HEAD))
    }`;
  }

  #cut(): void {
    const kept = this.#kept;
    if (kept.length <= MAX_TOOL_OUTPUT) return;
    kept.bytes.copyWithin(HEAD, kept.length - TAIL, kept.length);
    this.#dropped += kept.length - MAX_TOOL_OUTPUT;
    kept.length = MAX_TOOL_OUTPUT;
  }
}
