/** A popup that asks for one line of text. */

import { formatKey, type Key } from "../term/input/keys.ts";
import type { Layer } from "./layer.ts";
import { cancels, editLine, pasteInto } from "./line_edit.ts";
import type { Popup } from "./popup.ts";
import type { Wall } from "./wall.ts";

/** Enter hands the line to `accept`, whose failure is a notice. */
export class Prompt implements Popup {
  #line = "";

  constructor(
    readonly wall: Wall,
    readonly title: string,
    readonly accept: (line: string) => unknown,
  ) {}

  key(key: Key): void {
    const isEnter = formatKey(key) === "Enter";
    if (isEnter || cancels(key)) this.wall.closePopup(this);
    else this.#line = editLine(this.#line, key);
    if (isEnter && this.#line.trim() !== "") {
      this.wall.attempt(() => this.accept(this.#line.trim()));
    }
  }

  paste(text: string): void {
    this.#line = pasteInto(this.#line, text);
  }

  layers(): Layer[] {
    const footer = "Enter accepts · Esc cancels";
    return [this.wall.display.dialog({ title: this.title, lines: [], field: this.#line, footer })];
  }
}
