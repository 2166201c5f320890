/** A popup that asks for one line of text. */

import { newId } from "../../system/ids.ts";
import { formatKey, type Key } from "../../term/input/keys.ts";
import type { Hint } from "../config/key_list.ts";
import type { LineTarget } from "./line_target.ts";
import { cancels, editLine, pasteInto } from "./line_edit.ts";
import type { Popup, Popups, PopupView } from "./popup.ts";

/** Enter closes it and hands the line to `accept`. */
export class Prompt implements Popup {
  readonly #id = newId();
  #line = "";

  constructor(
    readonly popups: Popups,
    readonly title: string,
    readonly accept: (line: string) => void,
  ) {}

  get lineTarget(): LineTarget {
    return { id: this.#id, label: this.title };
  }

  view(): PopupView {
    const hints: Hint[] = [["Enter", "accepts"], ["Esc", "cancels"]];
    return {
      kind: "dialog",
      title: this.title,
      lines: [],
      field: { label: "> ", text: this.#line },
      hints,
    };
  }

  key(key: Key): void {
    const isEnter = formatKey(key) === "Enter";
    if (isEnter || cancels(key)) this.popups.close(this);
    else this.#line = editLine(this.#line, key);
    if (isEnter && this.#line.trim() !== "") this.accept(this.#line.trim());
  }

  paste(text: string): void {
    this.#line = pasteInto(this.#line, text);
  }
}
