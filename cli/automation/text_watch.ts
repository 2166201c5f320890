/** Looking for a pattern in a session's screen and in all that it prints. */

import { createContext, Script } from "node:vm";
import { BAD_INPUT, messageOf, MuxError } from "../../system/errors.ts";
import { plainText } from "../../term/painting/dump.ts";
import { PlainLines } from "../../term/parsing/plain_lines.ts";
import type { Row } from "../../term/screen/row.ts";

const RUNAWAY_MS = 2000;
/** Of a line that never ends, this much is kept for the next look. */
const MAX_OPEN_LINE = 64 * 1024;

/** Output can scroll by between two screens, so both are watched. */
export class TextWatch {
  readonly #context: { pattern: RegExp; text: string };
  readonly #script = new Script("pattern.exec(text)?.[0]");
  #printed = "";
  readonly #lines = new PlainLines();

  constructor(source: string) {
    try {
      this.#context = { pattern: new RegExp(source, "m"), text: "" };
    } catch (error) {
      throw new MuxError(messageOf(error), { status: BAD_INPUT });
    }
    createContext(this.#context);
  }

  take(output: Uint8Array): void {
    this.#printed += this.#lines.take(output, true).replaceAll("\t", " ");
  }

  /** Some output has been missed. */
  skip(): void {
    this.#lines.skip();
  }

  /** The match in `screen`, or in the lines printed since the last look. With no screen, the open line counts too. */
  look(screen?: readonly Row[]): string | undefined {
    const lines = this.#printed;
    this.#printed = "";
    if (!screen) return this.#match(lines + this.#lines.open.slice(-MAX_OPEN_LINE));
    const shown = screen.map((row) => row.wrapped ? row.text() : `${row.text()}\n`).join("");
    const trimmed = screen.map(plainText).join("\n");
    return this.#match(shown) ?? this.#match(trimmed) ??
      (lines === "" ? undefined : this.#match(lines));
  }

  #match(text: string): string | undefined {
    this.#context.text = text;
    try {
      return this.#script.runInContext(this.#context, { timeout: RUNAWAY_MS });
    } catch {
      throw new MuxError("the regular expression ran for too long, and was stopped");
    }
  }
}
