/** A pane that is looking back: where it looks, its cursor, its selection and its search. */

import type { Config } from "../../../state/config.ts";
import { drawText, fit } from "../../../term/painting/text.ts";
import {
  CELL_WORDS,
  INVERSE,
  type Pen,
  plainPen,
  type Point,
  type Size,
} from "../../../term/screen/cell.ts";
import { PROMPT } from "../../../term/screen/prompt.ts";
import { Row } from "../../../term/screen/row.ts";
import type { Attachment } from "../../../wire/attachment.ts";
import type { Theme } from "../../config/theme.ts";
import type { Hints } from "./hints.ts";
import type { RowSource, Sought } from "./motions.ts";
import { Pages } from "./pages.ts";
import type { Search } from "./search.ts";
import {
  endsOf,
  type Highlight,
  type Selection,
  type SelectionKind,
  type Span,
  spanOf,
  textOfSelection,
} from "./selection.ts";
import { ShellCommands } from "./shell_commands.ts";

/** What a scrollback needs from its viewer. */
export interface ScrollbackOwner {
  /** The pane's size now. */
  size(): Size;
  changed(): void;
  keys(): Config;
  copy(text: string): void;
  paste(text: string): void;
  notify(text: string): void;
  closed(): void;
  failed(error: unknown): void;
}

function penFor(kind: Highlight["kind"], theme: Theme): Pen {
  if (kind === "match" || kind === "hint") return theme.match;
  if (kind === "target") return theme.focus;
  const pen = kind === "failure" ? theme.trouble : plainPen();
  return { ...pen, fg: pen.fg | INVERSE };
}

function restyle(row: Row, [from, to]: Span, pen: Pen): void {
  to = Math.min(to, row.cols);
  for (let x = from; x < to; x++) row.cells.set([pen.fg, pen.bg], x * CELL_WORDS + 1);
  row.used = Math.max(row.used, to);
}

/** It reads a transcript that was frozen when it opened, so new output never moves it. The attachment is its own. */
export class Scrollback {
  /** The transcript row at the top of the pane. */
  top = 0;
  /** The last `top` that came from a front end. */
  followed: number | undefined;
  cursor: Point = { x: 0, y: 0 };
  search: Search | undefined;
  /** Until a command asks for its keys, it closes by itself at the bottom, and at any typing. */
  transient = true;
  pages!: Pages;
  commands!: ShellCommands;
  /** While it is set, keys are their labels. */
  hints: Hints | undefined;
  /** What earlier keys have left for the next. */
  readonly typing: { count?: number; awaits?(character: string): unknown; sought?: Sought } = {};
  readonly rows: RowSource = (y) => this.pages.fetch(y);
  #anchor: { kind: SelectionKind; anchor: Point } | undefined;
  #steps: Promise<unknown> = Promise.resolve();
  #open = true;
  #failed = false;

  constructor(readonly attachment: Attachment, readonly owner: ScrollbackOwner) {
    this.step(async () => {
      const { shape } = this.pages = await Pages.freeze(attachment);
      this.commands = new ShellCommands(this.pages);
      this.top = Math.max(0, shape.length - shape.size.rows);
      this.moveTo({ x: shape.cursor.x, y: this.top + shape.cursor.y });
      this.followed = this.top;
    });
  }

  get lastTop(): number {
    return Math.max(
      0,
      this.pages.shape.length - Math.min(this.owner.size().rows, this.pages.shape.size.rows),
    );
  }

  get selection(): Selection | undefined {
    return this.#anchor && { ...this.#anchor, head: this.cursor };
  }

  /**
   * Runs `work` after all earlier steps, so that keys typed ahead of the rows still act in order.
   * If one of those steps went back to the live screen, `instead` runs.
   */
  step(work: () => unknown, instead?: () => void): void {
    this.#steps = this.#steps.then(async () => {
      if (this.#open) await work();
      else if (!this.#failed) instead?.();
      if (!this.#open) return;
      const { rows } = this.owner.size();
      await this.pages.load(this.top, this.top + rows);
      this.owner.changed();
      this.pages.load(this.top - rows, this.top + 2 * rows).catch(() => {});
      if (this.rowsInView().some(({ note }) => note & PROMPT)) {
        this.commands.around(this.top).then(() => this.#open && this.owner.changed(), () => {});
      }
    }).catch((error) => {
      if (this.#open) this.owner.failed(error);
      this.#failed = true;
      this.close();
    });
  }

  /** Moves the cursor, and the view as far as is needed to show it. */
  moveTo({ x, y }: Point): void {
    const { length, size } = this.pages.shape;
    y = Math.max(0, Math.min(y, length - 1));
    this.cursor = { x: Math.max(0, Math.min(x, size.cols - 1)), y };
    this.top = Math.max(Math.min(this.top, y), y + 1 - this.owner.size().rows);
  }

  /** Moves the view; the cursor keeps its place on the screen if `carry` is set, else in the text. */
  scroll(count: number, carry: boolean): void {
    this.top = Math.max(0, Math.min(this.top + count, this.lastTop));
    const y = this.cursor.y + (carry ? count : 0);
    this.moveTo({
      x: this.cursor.x,
      y: Math.max(this.top, Math.min(y, this.top + this.owner.size().rows - 1)),
    });
  }

  /** A front end has moved the view by itself, and needs no telling. */
  follow(top: number): void {
    this.scroll(top - this.top, false);
    this.followed = this.top;
  }

  /** Starts a selection at the cursor, changes its kind, or with no kind, drops it. */
  select(kind: SelectionKind | undefined): void {
    this.#anchor = kind && { kind, anchor: this.#anchor?.anchor ?? this.cursor };
  }

  selectBetween(anchor: Point, head: Point, kind: SelectionKind = "characters"): void {
    this.#anchor = { kind, anchor };
    this.moveTo(head);
  }

  /** Those that have been loaded. */
  rowsInView(): Row[] {
    const length = this.owner.size().rows;
    return Array.from({ length }, (_, i) => this.pages.row(this.top + i) ?? []).flat();
  }

  /** Goes to the search's next match from `from`, or back to `from` if there is none. */
  async seek(from: Point, backward: boolean): Promise<void> {
    const found = await this.search?.seek(this.pages, from, backward);
    const { rows } = this.owner.size();
    // Centre a match that is off the screen or under the search line.
    if (found && (found.y < this.top || found.y >= this.top + rows - 1)) {
      this.top = Math.max(0, Math.min(found.y - (rows >> 1), this.lastTop + 1));
    }
    this.moveTo(found ?? from);
  }

  /** Copies the selection, if there is one. */
  async copy(): Promise<void> {
    const selection = this.selection;
    if (!selection) return;
    let [{ y: first }, { y: last }] = endsOf(selection);
    if (selection.kind === "lines") {
      while ((await this.rows(first - 1))?.wrapped) first--;
      while ((await this.rows(last))?.wrapped && last < this.pages.shape.length - 1) last++;
      [selection.anchor, selection.head] = [{ x: 0, y: first }, { x: 0, y: last }];
    }
    this.owner.copy(await textOfSelection(selection, this.attachment.stream(first, last + 1)));
  }

  close(): void {
    if (!this.#open) return;
    this.#open = false;
    this.attachment.detach();
    this.owner.closed();
  }

  /** Its tag on the rail: how far back it is, of how far it can go. */
  get tag(): string {
    if (this.hints) return "a letter copies, a capital pastes";
    return this.pages ? `scroll ${this.rowsBack}/${this.lastTop}` : "scroll";
  }

  /** Resolves when the steps so far have been taken. */
  get settled(): Promise<unknown> {
    return this.#steps;
  }

  get rowsBack(): number {
    return this.pages ? Math.max(0, this.lastTop - this.top) : 0;
  }

  /** What stands out among the rows in view. */
  highlights(): Highlight[] {
    const { selection, search, top } = this;
    if (this.hints) return this.hints.highlights();
    const { cols, rows } = this.owner.size();
    const failures = (this.commands?.known ?? []).flatMap(({ prompt: y, status }): Highlight[] => {
      const label = ` exit ${status} `, right = Math.min(cols, this.pages.shape.size.cols);
      const shows = status && top <= y && y < top + rows && right > label.length;
      return shows ? [{ y, span: [right - label.length, right], kind: "failure", label }] : [];
    });
    return Array.from({ length: rows }, (_, i): Highlight[] => {
      const y = top + i,
        row = this.pages?.row(y),
        selected = row && selection && spanOf(selection, y, row);
      const matches = (row && search?.spansOf(y, row)) ?? [];
      return [
        ...matches.map((span) => ({ y, span, kind: "match" as const })),
        ...selected ? [{ y, span: selected, kind: "selection" as const }] : [],
      ];
    }).flat().concat(failures);
  }

  /** The rows in view as a terminal shows them; undefined until they load. */
  lines(theme: Theme): Row[] | undefined {
    if (!this.pages?.row(this.top)) return undefined;
    const { cols, rows } = this.owner.size(), { search } = this;
    const lines = Array.from(
      { length: rows },
      (_, i) => this.pages.row(this.top + i) ?? new Row(1),
    );
    for (const [y, highlights] of Map.groupBy(this.highlights(), ({ y }) => y - this.top)) {
      lines[y] = lines[y].clone();
      for (const { span, kind, label } of highlights) {
        const pen = penFor(kind, theme);
        if (label) drawText(lines[y], span[0], Math.min(span[1], lines[y].cols), label, pen);
        else restyle(lines[y], span, pen);
      }
    }
    if (search) {
      drawText(
        lines[rows - 1] = new Row(cols),
        0,
        cols,
        fit(search.status(cols), cols).padEnd(cols),
        theme.notice,
      );
    }
    return lines;
  }
}
