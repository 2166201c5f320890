/** The popup in which logins ask their questions, one at a time. */

import { formatKey, type Key } from "../term/input/keys.ts";
import type { Asker, Question } from "../wire/asking.ts";
import type { Layer } from "./layer.ts";
import { cancels, editLine, pasteInto } from "./line_edit.ts";
import type { Popup } from "./popup.ts";
import type { Wall } from "./wall.ts";

interface Waiting {
  host: string;
  question: Question;
  withdrawn: AbortSignal;
  answer(text: string | undefined): void;
}

/** Queues the questions of every host. */
export class Questions implements Popup {
  #queue: Waiting[] = [];
  #typed = "";

  constructor(readonly wall: Wall) {}

  /** The asker for the logins of `host`. */
  askerFor(host: string): Asker {
    return (question, withdrawn) =>
      new Promise((answer) => {
        const waiting = { host, question, withdrawn, answer };
        withdrawn.addEventListener("abort", () => {
          answer(undefined);
          // Closing under someone's fingers would send the rest of a password to a session.
          if (waiting === this.#queue[0] && this.#typed !== "") this.wall.changed();
          else this.#remove(waiting);
        });
        if (this.#queue.push(waiting) === 1) this.wall.openPopup(this);
        this.wall.changed();
      });
  }

  key(key: Key): void {
    const waiting = this.#queue[0], kind = waiting.question.kind, name = formatKey(key);
    if (cancels(key)) this.#answer(waiting, undefined);
    else if (kind === "confirm") {
      if (/^[yn]$/i.test(name)) this.#answer(waiting, /y/i.test(name) ? "yes" : "no");
    } else if (kind === "notice") return;
    else if (name === "Enter" || name === "C-j") this.#answer(waiting, this.#typed);
    else this.#typed = editLine(this.#typed, key);
  }

  paste(text: string): void {
    if (/^(secret|visible)$/.test(this.#queue[0].question.kind)) {
      this.#typed = pasteInto(this.#typed, text);
    }
  }

  layers(): Layer[] {
    const { host, question: { kind, text }, withdrawn } = this.#queue[0];
    const waiting = this.#queue.length - 1;
    const keys = {
      secret: "Enter sends (typing is hidden)",
      visible: "Enter sends",
      confirm: "y allows, n denies",
      notice: "",
    };
    return [this.wall.display.dialog({
      title: `${host} asks${waiting > 0 ? ` (${waiting} more waiting)` : ""}`,
      lines: withdrawn.aborted ? ["The login has stopped waiting."] : text.trimEnd().split(/\r?\n/),
      field: kind === "secret" ? "" : kind === "visible" ? this.#typed : undefined,
      footer: [keys[kind], "Esc declines"].filter(Boolean).join(" · "),
    })];
  }

  #answer(waiting: Waiting, text: string | undefined): void {
    waiting.answer(text);
    this.#remove(waiting);
  }

  #remove(waiting: Waiting): void {
    if (waiting === this.#queue[0]) this.#typed = "";
    this.#queue = this.#queue.filter((other) => other !== waiting);
    if (this.#queue.length === 0) this.wall.closePopup(this);
    this.wall.changed();
  }
}
