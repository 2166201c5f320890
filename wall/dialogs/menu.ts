/** A list that is filtered by whatever is typed. */

import { formatKey, type Key } from "../../term/input/keys.ts";
import type { Link } from "../../wire/link.ts";
import { cancels, editLine, pasteInto, stepOf } from "../widgets/line_edit.ts";
import type { Viewer } from "../viewer/viewer.ts";
import { filterRows } from "../widgets/filter.ts";
import type { ListRow, Popup, PopupView } from "../widgets/popup.ts";
import { Preview } from "../widgets/preview.ts";

export interface MenuItem extends ListRow {
  /** Keeps the highlight on it while the list changes. */
  id: string;
  /** The session to preview. */
  session?: { link: Link; uid?: string };
  choose(): unknown;
}

export interface MenuOptions {
  title: string;
  /** Asked again whenever the wall changes. */
  items(): MenuItem[];
  /** An item made from the typed text, which is listed last unless `isTypedFirst`. */
  typed?(text: string): MenuItem | undefined;
  isTypedFirst?: boolean;
  hasPreview?: boolean;
  /** Shown when there are no items at all. */
  empty?: string;
}

/** Enter closes it, and chooses the highlighted item. */
export class Menu implements Popup {
  readonly preview: Preview;
  #filter = "";
  #selected = "";
  #items: MenuItem[] = [];

  constructor(readonly viewer: Viewer, readonly options: MenuOptions) {
    this.preview = new Preview(() => viewer.redraw());
  }

  update(): void {
    const { items, typed } = this.options, text = this.#filter.trim();
    const made = text === "" ? undefined : typed?.(text);
    this.#items = filterRows(items(), text, true).toSpliced(
      this.options.isTypedFirst ? 0 : Infinity,
      0,
      ...made ? [made] : [],
    );
    const { link, uid } = this.#items[this.#index]?.session ?? {};
    this.preview.follow(link, uid);
  }

  view(): PopupView {
    const { title, hasPreview = false, empty = "nothing to choose from" } = this.options;
    return {
      kind: "list",
      title,
      field: { label: "> ", text: this.#filter },
      rows: this.#items,
      selected: this.#index,
      empty: this.#filter === "" ? empty : "nothing matches",
      hints: [["", "type to filter"], ["Enter", "choose"], ["Esc", "close"]],
      fills: false,
      hasPreview,
    };
  }

  key(key: Key): void {
    const name = formatKey(key), step = stepOf(name, true), items = this.#items;
    if (cancels(key)) this.viewer.popups.close(this);
    else if (name === "Enter" || name === "C-j") this.pick(this.#index);
    else if (step) {
      this.#selected = items[Math.max(0, Math.min(items.length - 1, this.#index + step))]?.id ?? "";
    } else this.#retype(editLine(this.#filter, key));
  }

  paste(text: string): void {
    this.#retype(pasteInto(this.#filter, text));
  }

  pick(index: number): void {
    const item = this.#items[index];
    if (!item) return;
    this.viewer.popups.close(this);
    this.viewer.attempt(() => item.choose());
  }

  closed(): void {
    this.preview.close();
  }

  get #index(): number {
    return Math.max(0, this.#items.findIndex(({ id }) => id === this.#selected));
  }

  #retype(filter: string): void {
    if (filter !== this.#filter) this.#selected = "";
    this.#filter = filter;
  }
}
