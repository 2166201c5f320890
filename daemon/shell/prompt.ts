/** What has been typed at a session's prompt, and what waits to be. */

import { toText } from "../../term/bytes.ts";
import { FirstLine } from "./first_line.ts";
import type { Pty } from "../os/pty.ts";
import { TypedLine } from "./typed_line.ts";

export class ShellPrompt {
  readonly typed: TypedLine = new TypedLine();
  /** What has been typed there for its user to run, until they type anything. */
  draft: string | undefined;
  /** The last line that the session's own shell read. */
  lastLine = "";
  #firstLine: FirstLine | undefined;

  constructor(readonly pty: Pty, readonly write: (bytes: Uint8Array) => void) {}

  /** Types `text` once the shell is ready for it. */
  typeFirst(text: string, isOffer: boolean = !text.endsWith("\r")): void {
    if (isOffer) this.draft = text;
    this.#firstLine = new FirstLine(text, isOffer, this.pty, (bytes) => {
      this.typed.note(bytes, this.pty.foreground);
      this.write(bytes);
    });
  }

  /** Something else is about to be typed, which has to come after any line that waits. */
  giveWay(): void {
    this.#firstLine?.giveWay();
  }

  /** Whether `bytes` are a second Enter on a pane's card, which must not run a draft that nobody has seen. */
  isTooEarly(bytes: Uint8Array): boolean {
    return !!this.draft && !!this.#firstLine?.isWaiting && /^[\r\n]+$/.test(toText(bytes));
  }

  /** Someone has typed `bytes`, while the process `reader` was in front. */
  note(bytes: Uint8Array, reader: number): void {
    this.draft = undefined;
    this.typed.note(bytes, reader);
    if (reader === this.pty.pid) this.lastLine = this.typed.last;
  }

  /** The shell has printed something. */
  onOutput(): void {
    this.#firstLine?.onOutput();
  }

  stop(): void {
    this.#firstLine?.cancel();
  }
}
