/**
 * One session's rows in a box that scrolls as any on a web page does. The box is anchored at its
 * bottom, so the history can grow above the screen without moving anything.
 */

import { isSameSize, type Point, type Size } from "../../term/screen/cell.ts";
import {
  ALTERNATE_SCREEN,
  CURSOR_VISIBLE,
  MOUSE_TRACKING,
  REVERSE_VIDEO,
} from "../../term/screen/modes.ts";
import { reversed, type Row } from "../../term/screen/row.ts";
import { Mirror } from "../../term/sync/screen_sync.ts";
import type { Line } from "../../wall/widgets/prediction/edits.ts";
import { type Selection, type Span, spanOf } from "../../wall/widgets/scrollback/selection.ts";
import { HISTORY_PAGE_ROWS } from "../frames.ts";
import type { HistoryView } from "../messages.ts";
import { CELL, cellAt, FONT_SIZE } from "./cell.ts";
import { make } from "./dom.ts";
import { FrozenRows } from "./history.ts";
import type { PagePictures } from "./pictures.ts";
import { drawRow } from "./rows.ts";

/** A session too large for its box is drawn smaller, down to the last of these, and then scrolls. */
const FONT_SIZES = [FONT_SIZE, 13, 12, 11, 10, 9];
/** Rows that are drawn above and below the view, so that a flick shows no blank. */
const SPARE_ROWS = 40;
/** Browsers lay out nothing much taller. */
const MAX_PIXELS = 17_000_000;
/** DECSCUSR's numbers, in pairs. */
const CURSOR_SHAPES = ["block", "block", "underline", "bar"];

interface DrawnRow {
  element: HTMLElement;
  row: Row;
}

/** What a screen needs from its pane. */
export interface ScreenOwner {
  /** The view has left the live screen; with no `top`, it has come back. */
  scrolled(top?: number | "unknown"): void;
  askRows(page: number): void;
}

/** Rows are numbered by their place on the screen while it is live, and in the transcript while it is frozen. */
export class ScreenView {
  readonly box: HTMLElement = make("div", "", "screen");
  readonly mirror: Mirror = new Mirror();
  frozen: FrozenRows | undefined;
  /** A button is down on it, which may be the start of a selection. */
  isPressed = false;
  selection: Selection | undefined;
  /** What has been added to the rows' numbers since the screen was live. */
  shift = 0;
  pictures: PagePictures | undefined;
  /** Whether its session runs, and if not, whether there is a history to scroll to. */
  kind: "live" | "saved" | "last seen" = "live";
  /** The mirror has changed since its rows were drawn. */
  #isBehind = false;
  #cell = CELL;
  #room: Size = { cols: 1, rows: 1 };
  readonly #sheet = make("div", "", "sheet");
  readonly #rows = make("div");
  readonly #marks = make("div");
  readonly #selected = make("div");
  #drawn = new Map<number, DrawnRow>();
  /** The number of the row after the last one. */
  #end = 0;
  /** The screen has stopped following its mirror, and the hub has been asked to freeze it. */
  #isHeld = false;
  /** The mirror's count of scrolled rows when the live rows were last drawn. */
  #drawnScrolled = 0;
  #reportedTop: number | undefined;
  #wasReversed = false;
  #guess: Line | undefined;
  /** Rows are drawn as far as this column: to the box's edge, until someone pans it. */
  #edge = 0;
  /** The first row that was in view when frozen rows were last drawn. */
  #lastTop = 0;
  #isDue = false;

  /** With no `owner` it is only a preview, which has no history. */
  constructor(readonly owner?: ScreenOwner) {
    this.#sheet.append(this.#rows, this.#marks, this.#selected);
    this.box.append(this.#sheet);
    this.box.onscroll = () => this.#scrolled();
  }

  /** The program scrolls for itself, so the wheel is for it. */
  get takesWheel(): boolean {
    return !this.#isHeld && this.kind === "live" &&
      (this.mirror.modes & (MOUSE_TRACKING | ALTERNATE_SCREEN)) !== 0;
  }

  get rowHeight(): number {
    return this.#cell.height;
  }

  /** The box has room for this many cells of the usual size. */
  resize(room: Size): void {
    if (isSameSize(room, this.#room)) return;
    this.#room = room;
    this.drawSoon();
  }

  /** Takes in an update. A selection on the live screen is of text that may no longer be there. */
  apply(update: Uint8Array): void {
    this.mirror.apply(update);
    this.#isBehind = true;
    this.drawSoon();
  }

  select(selection: Selection | undefined): void {
    if (selection === this.selection) return;
    this.selection = selection;
    this.#drawSelection();
  }

  drawSoon(): void {
    if (!this.#isDue) requestAnimationFrame(() => this.#draw());
    this.#isDue = true;
  }

  /** Shows `guess` in place of its row, and of the cursor. */
  showGuess(guess: Line | undefined): void {
    if (guess === this.#guess) return;
    for (const line of [this.#guess, guess]) {
      if (line && line.y < this.mirror.lines.length) this.mirror.lines[line.y].stamp = 0;
    }
    this.#guess = guess;
    this.#draw();
  }

  /** Draws every row again, as a change of theme needs. */
  restyle(): void {
    for (const { element, row } of this.#drawn.values()) {
      drawRow(element, row, this.#edge, this.pictures);
    }
  }

  /** Stops following the mirror, so that the rows stay where they are. */
  hold(): void {
    if (this.#isHeld || !this.owner || this.kind === "last seen") return;
    this.#isHeld = true;
    this.owner.scrolled("unknown");
  }

  /** Goes back to the live screen, unless something above it is in view. */
  releaseIfDone(): void {
    const isInUse = this.isPressed || this.box.scrollTop < -1 || this.frozen?.view.caret;
    if (!this.#isHeld || isInUse) return;
    this.owner!.scrolled();
    this.release();
  }

  release(): void {
    if (!this.#isHeld) return;
    this.#isHeld = false;
    this.frozen = this.#reportedTop = undefined;
    this.#renumber(-this.shift);
    this.#drawn.clear();
    this.#rows.replaceChildren();
    // A box that cannot scroll for a moment loses the rest of a flick.
    this.box.style.overflow = "hidden";
    this.box.scrollTop = 0;
    requestAnimationFrame(() => this.box.style.overflow = "");
    this.#draw();
  }

  /** Takes in what the hub says of the pane's scrollback. */
  showHistory(view: HistoryView | undefined): void {
    if (!view) return this.frozen && this.release();
    // The hub has not heard yet that the page has let go.
    if (!this.#isHeld && !view.caret) return;
    const isNew = this.frozen?.view.serial !== view.serial;
    if (isNew) this.#freeze(view);
    const isMoved = view.top !== undefined && view.top !== this.frozen!.view.top;
    this.frozen!.view = view;
    if (isNew || isMoved) this.#draw();
    else this.drawSoon();
    if (isMoved) {
      this.box.scrollTop = (view.top! - this.#end) * this.#cell.height + this.box.clientHeight;
    } else if (isNew && this.box.scrollTop < 0) this.#scrolled();
  }

  cellUnder({ clientX, clientY }: Pick<MouseEvent, "clientX" | "clientY">): Point {
    const { left, bottom } = this.#sheet.getBoundingClientRect(), { width, height } = this.#cell;
    return {
      x: Math.max(0, Math.floor((clientX - left) / width)),
      y: this.#end - Math.ceil((bottom - clientY) / height),
    };
  }

  rowAt(y: number): Row | undefined {
    return this.#drawn.get(y)?.row ?? this.frozen?.row(y);
  }

  /** The nearest cell to the pointer of those that can be seen. */
  cellInView({ clientX, clientY }: MouseEvent): Point {
    const { top, bottom } = this.box.getBoundingClientRect();
    const { x, y } = this.cellUnder({
      clientX,
      clientY: Math.max(top + 1, Math.min(clientY, bottom - 1)),
    });
    const last = (this.frozen?.view.length ?? this.mirror.lines.length) - 1;
    return {
      x: Math.min(x, this.mirror.cols - 1),
      y: Math.max(0, Math.min(y, last, this.#end - 1)),
    };
  }

  #renumber(by: number): void {
    const moved = ({ x, y }: Point): Point => ({ x, y: y + by }), { selection } = this;
    this.shift += by;
    this.selection = selection &&
      { ...selection, anchor: moved(selection.anchor), head: moved(selection.head) };
  }

  #drawSelection(): void {
    const { selection } = this;
    this.#selected.replaceChildren(...[...selection ? this.#drawn : []].flatMap(([y, { row }]) => {
      const span = spanOf(selection!, y, row);
      return span ? [this.#mark(y, span, "selection")] : [];
    }));
  }

  /** The rows that are drawn keep their elements, under their numbers in the transcript. */
  #freeze(view: HistoryView): void {
    if (this.frozen) this.release();
    this.#isHeld = true;
    const sinceDrawn = (view.scrolled ?? this.#drawnScrolled) - this.#drawnScrolled | 0;
    const shift = view.length - view.size.rows - sinceDrawn, end = this.#end + shift;
    this.frozen = new FrozenRows(
      { ...view, top: undefined },
      (page) => this.owner!.askRows(page),
      () => this.drawSoon(),
    );
    this.#renumber(shift);
    this.#drawn = new Map([...this.#drawn].map(([y, drawn]) => [y + shift, drawn]));
    this.#end = view.caret ? Math.max(end, view.caret.y + 1) : end;
  }

  #scrolled(): void {
    const { box, frozen } = this,
      top = Math.round(this.#end + (box.scrollTop - box.clientHeight) / this.#cell.height);
    if (box.scrollLeft > 0) this.#reach(Infinity);
    if (!frozen && top < 0) this.hold();
    if (frozen && top !== this.#reportedTop) {
      this.owner!.scrolled(Math.max(0, this.#reportedTop = top));
    }
    if (frozen) this.#draw();
    this.releaseIfDone();
  }

  #draw(): void {
    this.#isDue = false;
    if (this.frozen) this.#drawFrozen(this.frozen);
    else if (!this.#isHeld) this.#drawLive();
    if (this.selection || this.#selected.hasChildNodes()) this.#drawSelection();
  }

  /** Picks the largest font in which the whole session shows. Returns the rows that fit. */
  #fit(): number {
    const width = this.#room.cols * CELL.width,
      height = this.#room.rows * CELL.height,
      { cols, lines } = this.mirror;
    const fits = (size: number): boolean => {
      const cell = size === FONT_SIZE ? CELL : cellAt(size);
      return cols * cell.width <= width + 0.5 &&
        (!this.owner || this.kind !== "live" || lines.length * cell.height <= height);
    };
    const size = FONT_SIZES.find(fits) ?? FONT_SIZES.at(-1)!;
    this.#cell = size === FONT_SIZE ? CELL : cellAt(size);
    this.box.style.fontSize = `${size}px`;
    this.box.style.lineHeight = `${this.#cell.height}px`;
    this.#sheet.style.width = `${Math.floor(cols * this.#cell.width)}px`;
    this.#reach(this.owner ? Math.ceil(width / this.#cell.width) + 2 : Infinity);
    return Math.floor(height / this.#cell.height);
  }

  #reach(edge: number): void {
    if (edge <= this.#edge) return;
    this.#edge = edge;
    this.restyle();
  }

  #drawLive(): void {
    const { mirror } = this, { lines, modes } = mirror, fitting = this.#fit();
    const isReversed = (modes & REVERSE_VIDEO) !== 0;
    const last = Math.max(mirror.y, lines.findLastIndex(({ used }) => used > 0));
    this.#end = Math.max(fitting, last + 1);
    this.#drawnScrolled = mirror.scrolled;
    if (this.#isBehind) this.selection = undefined;
    this.#isBehind = false;
    // Until the history has been asked for, its length is a guess that leaves room to start scrolling.
    const guess = { live: mirror.scrolled >>> 0, saved: SPARE_ROWS, "last seen": 0 }[this.kind];
    const above = this.owner && !this.takesWheel ? Math.min(guess, 10_000) : 0;
    // What is drawn is a copy, which the next update does not change under a selection.
    this.#lay(0, Math.min(lines.length, this.#end), above, (y) => {
      const known = this.#drawn.get(y)?.row, row = lines[y];
      if (known && row.stamp === y + 1 && this.#wasReversed === isReversed) return known;
      row.stamp = y + 1;
      if (this.#guess?.y === y && !isReversed) return this.#guess.row.clone();
      return isReversed ? reversed(row) : Object.assign(row.clone(), { wrapped: row.wrapped });
    });
    this.#wasReversed = isReversed;
    mirror.settle();
    const shape = CURSOR_SHAPES[mirror.cursorShape + 1 >> 1], { x, y } = this.#guess ?? mirror;
    this.#marks.replaceChildren(
      ...this.owner && modes & CURSOR_VISIBLE ? [this.#mark(y, [x, x + 1], `cursor ${shape}`)] : [],
    );
  }

  #drawFrozen(frozen: FrozenRows): void {
    const { box } = this, { caret, highlights } = frozen.view, { height } = this.#cell;
    if (caret) this.#end = Math.max(this.#end, caret.y + 1);
    const bottom = this.#end + Math.ceil(box.scrollTop / height),
      top = bottom - Math.ceil(box.clientHeight / height);
    // While the view leaps, what is around it is gone before anyone could see it.
    const isLeap = Math.abs(this.#lastTop - (this.#lastTop = top)) > HISTORY_PAGE_ROWS,
      spare = isLeap ? 1 : SPARE_ROWS;
    for (const ahead of isLeap ? [] : [top - HISTORY_PAGE_ROWS, bottom + HISTORY_PAGE_ROWS]) {
      frozen.row(ahead);
    }
    this.#lay(top - spare, Math.min(this.#end, bottom + spare), 0, (y) => this.rowAt(y));
    this.#marks.replaceChildren(
      ...highlights.map(({ y, span, kind, label = "" }) =>
        Object.assign(this.#mark(y, span, kind), { textContent: label })
      ),
      ...caret ? [this.#mark(caret.y, [caret.x, caret.x + 1], "cursor block")] : [],
    );
  }

  /** Draws rows `from` up to `to`, with room for `above` more over row 0. */
  #lay(from: number, to: number, above: number, rowAt: (y: number) => Row | undefined): void {
    const { height } = this.#cell;
    this.#sheet.style.height = `${Math.min(MAX_PIXELS, (above + this.#end) * height)}px`;
    for (const [y, { element }] of this.#drawn) {
      if (y >= from && y < to) continue;
      element.remove();
      this.#drawn.delete(y);
    }
    const order = [...this.#drawn.keys()].sort((a, b) => a - b);
    for (let y = from; y < to; y++) {
      const known = this.#drawn.get(y), row = rowAt(y);
      if (!row) continue;
      const element = known?.element ?? make("div", "", "row");
      if (known?.row !== row) drawRow(element, row, this.#edge, this.pictures);
      // A screen reader, and a wrapped preview, follow the order of the document.
      if (!known) {
        this.#rows.insertBefore(
          element,
          this.#drawn.get(order.find((other) => other > y)!)?.element ?? null,
        );
      }
      this.#drawn.set(y, { element, row });
    }
    for (const [y, { element }] of this.#drawn) {
      element.style.bottom = `${(this.#end - 1 - y) * height}px`;
    }
  }

  #mark(y: number, [from, to]: Span, kind: string): HTMLElement {
    const mark = make("div", "", `mark ${kind}`), { width, height } = this.#cell;
    Object.assign(mark.style, {
      left: `${from * width}px`,
      width: `${(to - from) * width}px`,
      bottom: `${(this.#end - 1 - y) * height}px`,
    });
    return mark;
  }
}
