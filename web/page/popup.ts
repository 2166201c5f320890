/** Draws a popup's view model. Its keys go to the wall like any others. */

import type { Hint } from "../../wall/config/key_list.ts";
import type { ViewerInput } from "../../wall/input/viewer_input.ts";
import type { ListRow, PopupView } from "../../wall/widgets/popup.ts";
import { button, chip, fill, find, make } from "./dom.ts";

/** What a click on a hint presses, where that is not the hint's own name. */
const HINT_KEYS: Record<string, string | undefined> = { Esc: "Escape", Space: " " };

/** A list of keys. */
export function drawKeys(list: HTMLElement, keys: readonly Hint[] | undefined): void {
  list.hidden = !keys;
  fill(list, keys, () =>
    (keys ?? []).map(([names, does]) => {
      const pair = make("div");
      pair.append(make("dt", names), make("dd", does));
      return pair;
    }));
}

/** The one popup in front. */
export class PopupElement {
  readonly #element = find("#popup");
  #view: PopupView | undefined;

  /** `takeEnter` is offered a press of the button for Enter. */
  constructor(readonly send: (input: ViewerInput) => void, readonly takeEnter: () => boolean) {
    const element = this.#element;
    element.onclick = ({ target }) =>
      target === element && this.#view?.kind !== "dialog" && this.#press("Escape");
  }

  /** `from` is the index of the first of the rows that `view` has. */
  show(view: PopupView | undefined, from: number): void {
    const element = this.#element,
      list = view?.kind === "list" ? view : undefined,
      { field, hints = [] } = view ?? {};

    this.#view = view;
    element.hidden = !view;
    element.dataset.kind = view?.kind ?? "";
    find("#answers").hidden = !document.body.classList.toggle("inbox", list?.isInbox === true) ||
      list!.rows.length === 0;
    find("h2", element).textContent = find("section", element).ariaLabel = view?.title ?? "";
    find(".text", element).textContent = view?.kind === "dialog"
      ? view.lines.join("\n")
      : list?.rows.length === 0
      ? list.empty
      : "";
    find(".field", element).hidden = !field;
    find(".field", element).textContent = field ? field.label + field.text : "";
    find(".preview", element).hidden = !list?.hasPreview;
    drawKeys(find("dl", element), view?.kind === "keys" ? view.entries : undefined);
    fill(
      find(".hints", element),
      hints,
      () =>
        hints.map(([key, does]) =>
          /^(\S|Enter|Esc|Tab|Delete|Space)$/.test(key)
            ? this.#buttonOf(key, does)
            : make("span", `${key} ${does}`)
        ),
    );
    const rows = find(".list", element);
    fill(
      rows,
      [list?.rows, from],
      () => (list?.rows ?? []).map((row, i) => this.#rowOf(row, from + i)),
    );
    [...rows.children].forEach((row, i) => row.ariaSelected = `${from + i === list!.selected}`);
    find("[aria-selected=true]", rows)?.scrollIntoView({ block: "nearest" });
  }

  #buttonOf(key: string, does: string): HTMLElement {
    const element = button("", () => this.#press(key));
    element.dataset.key = key;
    element.append(make("kbd", `${key} `), does);
    return element;
  }

  #rowOf({ label, notes, flag }: ListRow, index: number): HTMLElement {
    const row = make("div");
    row.role = "option";
    row.append(
      make("b", label),
      ...flag ? [chip(flag, "flag")] : [],
      make("span", notes.join(" · "), "notes"),
    );
    row.onclick = () => this.send({ kind: "pick", index });
    return row;
  }

  #press(name: string): void {
    if (name === "Enter" && this.#view?.kind === "dialog" && this.takeEnter()) return;
    this.send({ kind: "key", key: { name: HINT_KEYS[name] ?? name, mods: 0 } });
  }
}
