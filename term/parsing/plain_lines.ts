/** Turning a program's output into lines of text. */

import { toText } from "../bytes.ts";
import { Parser } from "./parser.ts";

/** A line that never ends is passed on in pieces of this length. */
const LONGEST_LINE = 1024 * 1024;

/** What a carriage return writes over is left out, so a progress bar gives only its last state. */
export class PlainLines {
  #line = "";
  #hasReturned = false;
  #keepsAll = false;
  /** The start of this line has been missed. */
  #isTorn = false;
  #whole = "";
  readonly #parser = new Parser({
    ascii: (bytes, start, end) => {
      let at = start;
      while (at < end && bytes[at] >= 0x20 && bytes[at] < 0x7f) at++;
      this.#add(toText(bytes.subarray(start, at)));
      return at;
    },
    character: (code) => this.#add(String.fromCodePoint(code)),
    control: (byte) => {
      if (byte === 0x0a) this.#end("\n");
      else if (byte === 0x0d) this.#hasReturned = true;
      else if (byte === 0x09) this.#add("\t");
      else if (byte === 0x08) this.#line = this.#line.replace(/.$/u, "");
    },
    csi: (_marks, final) => {
      const letter = String.fromCharCode(final);
      if (letter === "G") this.#hasReturned = true;
      else if (letter === "C") this.#add(" ");
      // Text on either side of such a movement was never one line.
      else if ("ABEFHdf".includes(letter) && (this.#line !== "" || this.#isTorn)) this.#end("\n");
    },
    escape(): void {},
    osc(): void {},
    dcs(): void {},
    sixel: () => false,
    apc: () => false,
  });

  /** The line that has not ended yet. */
  get open(): string {
    return this.#line;
  }

  /** The lines that `output` completes, each with its newline. With `keepsAll`, what is written over is a line too. */
  take(output: Uint8Array, keepsAll = false): string {
    this.#keepsAll = keepsAll;
    this.#parser.write(output);
    const whole = this.#whole;
    this.#whole = "";
    return whole;
  }

  /** Some output has been missed, so the parts of lines on either side of it are left out. */
  skip(): void {
    [this.#line, this.#isTorn] = ["", true];
  }

  #add(text: string): void {
    if (this.#isTorn) return;
    if (this.#hasReturned && this.#keepsAll && this.#line !== "") this.#end("\n");
    this.#line = this.#hasReturned ? text : this.#line + text;
    this.#hasReturned = false;
    if (this.#line.length >= LONGEST_LINE) this.#end("");
  }

  #end(ending: string): void {
    if (!this.#isTorn) this.#whole += this.#line + ending;
    [this.#line, this.#isTorn] = ["", false];
  }
}
