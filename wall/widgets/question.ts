/** The popup in which one viewer answers the logins' questions, one at a time. */

import { formatKey, type Key } from "../../term/input/keys.ts";
import type { Question } from "../../wire/question.ts";
import type { Hint } from "../config/key_list.ts";
import type { OpenQuestion, Questions } from "../hosts/questions.ts";
import type { LineTarget } from "./line_target.ts";
import { cancels, editLine, pasteInto } from "./line_edit.ts";
import type { Popup, PopupView } from "./popup.ts";

const HINTS: Record<Question["kind"], Hint[]> = {
  secret: [["Enter", "sends (typing is hidden)"]],
  visible: [["Enter", "sends"]],
  confirm: [["y", "allows"], ["n", "denies"]],
  notice: [],
  banner: [],
};

/** It is in front of every other popup for as long as it has a question. */
export class QuestionPopup implements Popup {
  readonly freezesPanes = true;
  #current: OpenQuestion | undefined;
  #typed = "";

  constructor(readonly questions: Questions) {}

  get isOpen(): boolean {
    return this.#current !== undefined;
  }

  /** A secret that was meant for one question must not go on in the next. */
  get aim(): string | undefined {
    return this.#current?.id;
  }

  get lineTarget(): LineTarget | undefined {
    const { id, host, question } = this.#current!;
    return this.#takesText ? { id, label: host, isSecret: question.kind === "secret" } : undefined;
  }

  update(): void {
    // Closing under someone's fingers would send the rest of a password to a session.
    if (this.#typed === "") this.#current = this.questions.open[0];
  }

  view(): PopupView {
    const { host, isRepeated, question: { kind, text } } = this.#current!,
      { open } = this.questions;
    const isWaiting = open.includes(this.#current!), others = open.length - (isWaiting ? 1 : 0);
    const isSecret = kind === "secret";
    return {
      kind: "dialog",
      title: `${host} asks${others > 0 ? ` (${others} more waiting)` : ""}`,
      lines: isWaiting
        ? [
          ...isRepeated ? ["That did not log in. Try again."] : [],
          ...text.trimEnd().split(/\r?\n/),
        ]
        : ["The login has stopped waiting."],
      field: this.#takesText
        ? { label: "> ", text: isSecret ? "" : this.#typed, isSecret }
        : undefined,
      hints: [...HINTS[kind], ["Esc", "declines"]],
    };
  }

  key(key: Key): void {
    const name = formatKey(key);
    if (cancels(key)) this.#answer(undefined);
    else if (this.#current!.question.kind === "confirm" && /^[yn]$/i.test(name)) {
      this.#answer(/y/i.test(name) ? "yes" : "no");
    } else if (!this.#takesText) return;
    else if (name === "Enter" || name === "C-j") this.#answer(this.#typed);
    else this.#typed = editLine(this.#typed, key);
  }

  paste(text: string): void {
    if (this.#takesText) this.#typed = pasteInto(this.#typed, text);
  }

  get #takesText(): boolean {
    return /^(secret|visible)$/.test(this.#current!.question.kind);
  }

  #answer(text: string | undefined): void {
    this.#typed = "";
    this.#current!.answer(text);
  }
}
