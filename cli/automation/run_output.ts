/** Cutting one command's output out of a session's. */

import { Buffer } from "node:buffer";

/** Passes on what lies between the marks that the run's script prints, as the command wrote it. */
export class RunOutput {
  /** Set once the closing mark has come. */
  status: number | undefined;
  readonly #mark: string;
  #started = false;
  /** Bytes as Latin-1 text, which keeps each one. */
  #held = "";

  constructor(token: string, readonly emit: (bytes: Uint8Array) => void) {
    this.#mark = `\x1b]7770;${token};`;
  }

  take(bytes: Uint8Array): void {
    this.#held += Buffer.from(bytes).toString("latin1");
    while (this.status === undefined) {
      const at = this.#held.indexOf(this.#mark), end = at < 0 ? -1 : this.#held.indexOf("\x07", at);
      if (end < 0) return this.#pass(at < 0 ? this.#safeLength() : at);
      const word = this.#held.slice(at + this.#mark.length, end);
      this.#pass(at);
      this.#held = this.#held.slice(end - at + 1);
      if (this.#started) this.status = Number(word);
      this.#started = true;
    }
    this.#held = "";
  }

  /** The session has exited, so nothing held can be the start of a mark. */
  flush(): void {
    this.#pass(this.#held.length);
  }

  /** All but a tail that the next bytes could turn into a mark or a line end. */
  #safeLength(): number {
    const held = this.#held, escape = held.lastIndexOf("\x1b");
    if (escape >= 0 && this.#mark.startsWith(held.slice(escape))) return escape;
    return held.endsWith("\r") ? held.length - 1 : held.length;
  }

  #pass(length: number): void {
    // The terminal put a CR before each LF.
    const text = this.#held.slice(0, length).replaceAll("\r\n", "\n");
    this.#held = this.#held.slice(length);
    if (this.#started && text !== "") this.emit(Buffer.from(text, "latin1"));
  }
}
