/** Draws the wall: everything after a change of layout or state, one pane after its own output. */

import type { Rect } from "../state/geometry.ts";
import { outerModesFor } from "../term/painting/outer_modes.ts";
import { Painter } from "../term/painting/painter.ts";
import type { Point } from "../term/screen/cell.ts";
import { CURSOR_VISIBLE, REVERSE_VIDEO } from "../term/screen/modes.ts";
import { reversed, type Row } from "../term/screen/row.ts";
import type { Scroll } from "../term/sync/screen_sync.ts";
import type { Seat } from "../wall/panes/pane.ts";
import { areaOf, bodyOf } from "./arrangement.ts";
import { cardOf, emptyWallLayer, labelsOf, noticeLayer } from "./chrome.ts";
import type { ViewProps } from "./ink/mod.ts";
import { centred, drawLayer, type Layer } from "./layer.ts";
import { drawRails, drawStatusLine } from "./rails.ts";
import { Views } from "./views.ts";
import type { Wall } from "./wall.ts";

/** Holds a host key's fingerprint on one line. */
const WIDEST_DIALOG = 88;

function scroll(painter: Painter, body: Rect, { top, bottom, count }: Scroll): void {
  // Scrolling spares the rows that stay, so it is no use when few do.
  if (count === 0 || bottom > body.rows || Math.abs(count) > (bottom - top) * 0.75) return;
  painter.scroll({ top: body.y + top, bottom: body.y + bottom, count }, body.x, body.cols);
}

/** Collects requests to draw, and serves them in one frame. */
export class Display {
  readonly views: Views = new Views(() => this.redraw());
  #painter: Painter | undefined;
  #everything = false;
  #panes: Seat[] = [];
  #scheduled = false;
  /** What lies over the panes, as last composed. */
  #overlays: Layer[] = [];
  /** Panes do not paint under a popup: each shows what it held when that opened. */
  readonly #stills = new Map<Seat, readonly Row[]>();
  /** Some pane was last drawn in reverse video, which only a whole frame keeps up. */
  #reversing = false;

  constructor(readonly wall: Wall) {}

  /** The terminal's content is no longer known: clear it and start again. */
  reset(): void {
    this.#painter = undefined;
    this.redraw();
  }

  redraw(): void {
    this.#everything = true;
    this.#schedule();
  }

  redrawPane(seat: Seat): void {
    if (this.wall.popup || this.wall.scrollbacks.has(seat)) return seat.mirror.settle();
    if (this.#reversing || seat.mirror.modes & REVERSE_VIDEO) this.#everything = true;
    if (!this.#panes.includes(seat)) this.#panes.push(seat);
    this.#schedule();
  }

  /** A dialog in the middle of the terminal. If it is too tall, its end is what shows. */
  dialog(props: ViewProps<"Dialog">): Layer {
    const { size } = this.wall;
    const lines = this.views.render("Dialog", props, Math.min(size.cols, WIDEST_DIALOG));
    return centred(lines.slice(-size.rows), areaOf(size));
  }

  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    Promise.resolve().then(() => this.#frame());
  }

  #frame(): void {
    const { wall } = this;
    this.#scheduled = false;
    if (wall.leaving || !wall.model.isStarted) return;
    const clear = this.#painter ? "" : "\x1b[0m\x1b[2J";
    const painter = this.#painter ??= new Painter(wall.size);
    painter.support = wall.abilities.support;
    painter.sideMargins = wall.abilities.sideMargins;
    if (this.#everything) this.#compose(painter);
    for (const seat of this.#panes) {
      if (!this.#everything) this.#drawChanges(painter, seat);
      seat.mirror.settle();
    }
    for (const layer of this.#overlays) drawLayer(painter, layer);
    this.#everything = false;
    this.#panes = [];
    const seat = wall.popup ? undefined : wall.focused;
    const back = seat && wall.scrollbacks.get(seat);
    const program = seat?.attachment?.open && !back ? seat.mirror : undefined;
    const cursor = this.#onTerminal(
      back ? { x: back.cursor.x, y: back.cursor.y - back.top } : program,
    );
    const visible = cursor !== undefined && (!program || (program.modes & CURSOR_VISIBLE) !== 0);
    wall.tty.present(
      clear + painter.flush(cursor),
      outerModesFor(program, visible, wall.config.mouse),
    );
  }

  #compose(painter: Painter): void {
    const { wall } = this;
    const { shown, hasStatusLine } = wall.arrangement;
    const labels = labelsOf(wall);
    for (let y = 0; y < wall.size.rows; y++) painter.edit(y).clear(0);
    drawRails(painter, shown.map((tile) => ({ ...labels.get(tile.key)!, tile })), wall.theme);
    if (hasStatusLine) {
      const others = [...labels.values()].filter((label) => !label.focused);
      drawStatusLine(painter.edit(wall.size.rows - 1), others, wall.theme);
    }
    this.#reversing = false;
    if (!wall.popup) this.#stills.clear();
    for (const tile of shown) {
      const seat = wall.model.seats.get(tile.key)!, body = bodyOf(tile);
      const back = wall.scrollbacks.get(seat)?.draw(wall.theme);
      if (back) scroll(painter, body, { top: 0, bottom: body.rows, count: back.moved });
      drawLayer(painter, { ...body, lines: back?.lines ?? this.#linesOf(seat) });
      const card = cardOf(wall, seat, body);
      if (card) drawLayer(painter, card);
    }
    if (!wall.model.tree) drawLayer(painter, emptyWallLayer(wall));
    const notice = wall.model.tree && shown.length === 0 ? "no room for a pane" : wall.notice;
    this.#overlays = [...wall.popup?.layers() ?? [], ...notice ? [noticeLayer(wall, notice)] : []];
  }

  #linesOf(seat: Seat): readonly Row[] {
    let lines: readonly Row[] = seat.card && seat.state !== "unreachable" ? [] : seat.mirror.lines;
    if (seat.mirror.modes & REVERSE_VIDEO) {
      this.#reversing = true;
      lines = lines.map(reversed);
    }
    if (!this.wall.popup) return lines;
    if (!this.#stills.has(seat)) this.#stills.set(seat, lines.map((line) => line.clone()));
    return this.#stills.get(seat)!;
  }

  #drawChanges(painter: Painter, seat: Seat): void {
    const tile = this.wall.tileOf(seat);
    if (!tile) return;
    const { mirror } = seat, body = bodyOf(tile);
    for (const step of mirror.scrolls) scroll(painter, body, step);
    drawLayer(painter, { ...body, lines: mirror.lines }, mirror.changedTop, mirror.changedBottom);
  }

  /** Where a cell of the focused pane is on the terminal, if it shows. */
  #onTerminal(cell: Point | undefined): Point | undefined {
    const tile = this.wall.focusedTile;
    if (!tile || !cell || cell.x >= tile.cols || cell.y < 0 || cell.y >= tile.rows - 1) {
      return undefined;
    }
    return { x: tile.x + cell.x, y: tile.y + 1 + cell.y };
  }
}
