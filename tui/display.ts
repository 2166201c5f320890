/** Draws the wall: everything after a change of layout or state, one pane after its own output. */

import type { Rect, Tile } from "../state/geometry.ts";
import { hostLabel } from "../state/host.ts";
import { keyOf, leavesOf } from "../state/tree.ts";
import type { Point } from "../term/cell.ts";
import { CURSOR_KEYS, CURSOR_VISIBLE, KEYPAD } from "../term/modes.ts";
import { Painter } from "../term/painter.ts";
import { Row } from "../term/row.ts";
import type { Seat } from "../wire/seat.ts";
import { areaOf, bodyOf } from "./arrangement.ts";
import type { ViewProps } from "./ink/mod.ts";
import { centred, drawLayer, type Layer } from "./layer.ts";
import { type OuterModes, PLAIN_MODES } from "./outer_modes.ts";
import { drawRails, type Rail } from "./rails.ts";
import { drawText, widthOf } from "./text.ts";
import { Views } from "./views.ts";
import type { Wall } from "./wall.ts";

/** Below this a card has no room for its border. */
const BORDERED_CARD = { cols: 24, rows: 7 };
const WIDEST_CARD = 72;
/** Holds a host key's fingerprint on one line. */
const WIDEST_DIALOG = 88;

/** Collects requests to draw, and serves them in one frame. */
export class Display {
  readonly views: Views = new Views(() => this.redraw());
  #painter: Painter | undefined;
  #everything = false;
  #panes: Seat[] = [];
  #scheduled = false;
  /** What lies over the panes, as last composed. */
  #overlays: Layer[] = [];
  readonly #stills = new Map<Seat, readonly Row[]>();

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
    if (this.wall.popup) return seat.mirror.settle();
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
    const cursor = this.#cursor();
    wall.tty.present(clear + painter.flush(cursor), this.#modes(cursor !== undefined));
  }

  #compose(painter: Painter): void {
    const { wall } = this;
    const { shown } = wall.arrangement;
    for (let y = 0; y < wall.size.rows; y++) painter.edit(y).clear(0);
    drawRails(painter, this.#rails(), wall.theme);
    for (const tile of shown) {
      const seat = wall.model.seats.get(tile.key)!, body = bodyOf(tile);
      drawLayer(painter, { ...body, lines: this.#linesOf(seat) });
      if (seat.state === "gone" || seat.state === "unreachable") {
        drawLayer(painter, this.#card(seat, body));
      }
    }
    if (!wall.model.tree) {
      const hint = `${wall.describeChord("picker")} picks a session, ` +
        `${wall.describeChord("detach")} leaves.`;
      drawLayer(
        painter,
        centred(this.views.render("EmptyWall", { hint }, wall.size.cols), areaOf(wall.size)),
      );
    }
    const notice = wall.model.tree && shown.length === 0 ? "no room for a pane" : wall.notice;
    this.#overlays = wall.popup?.layers() ?? [];
    if (notice) {
      this.#overlays.push(this.#noticeLayer(notice.startsWith("[") ? notice : `[${notice}]`));
    }
    if (!wall.popup) this.#stills.clear();
  }

  /** Panes do not paint under a popup: each shows what it held when that opened. */
  #linesOf(seat: Seat): readonly Row[] {
    const lines = seat.state === "gone" ? [] : seat.mirror.lines;
    if (!this.wall.popup) return lines;
    const still = this.#stills.get(seat) ?? lines.map((line) => {
      const copy = new Row(line.cols);
      copy.copy(0, line, 0, line.cols);
      return copy;
    });
    this.#stills.set(seat, still);
    return still;
  }

  #rails(): Rail[] {
    const { model, arrangement: { shown, zoomed } } = this.wall;
    const keys = leavesOf(model.tree).map(keyOf);
    const hidden = zoomed ? 0 : keys.length - shown.length;
    return shown.map((tile) => {
      const { link, name: session, state, title } = model.seats.get(tile.key)!;
      const focused = tile.key === model.focus;
      const tags = zoomed ? ["zoom"] : focused && hidden > 0 ? [`${hidden} hidden`] : [];
      const number = keys.indexOf(tile.key) + 1;
      return { tile, number, host: hostLabel(link.host), session, state, title, tags, focused };
    });
  }

  #card(seat: Seat, body: Rect): Layer {
    const bare = body.cols < BORDERED_CARD.cols || body.rows < BORDERED_CARD.rows;
    const props = seat.state === "gone"
      ? {
        heading: `${seat.name} is gone`,
        hints: [["Enter", "starts it again"], ["x", "removes the pane"]] as const,
      }
      : {
        heading: `${hostLabel(seat.link.host)} is unreachable`,
        hints: [["Enter", "dials now"], [
          this.wall.describeChord("remove"),
          "removes the pane",
        ]] as const,
      };
    const cols = Math.min(body.cols, WIDEST_CARD);
    return centred(this.views.render("Card", { ...props, detail: seat.detail, bare }, cols), body);
  }

  /** At the foot of the focused pane, spreading past it rather than breaking while it can. */
  #noticeLayer(text: string): Layer {
    const { size, theme, focusedTile } = this.wall;
    const area = focusedTile && !this.wall.popup ? focusedTile : areaOf(size);
    const cols = Math.min(widthOf(text), size.cols), bottom = area.y + area.rows;
    const lines = [new Row(cols)];
    let x = 0;
    for (const char of text) {
      if (x + widthOf(char) > cols) {
        if (lines.length === bottom) break;
        lines.push(new Row(cols));
        x = 0;
      }
      x = drawText(lines.at(-1)!, x, cols, char, theme.notice);
    }
    const rows = lines.length;
    return { x: Math.min(area.x, size.cols - cols), y: bottom - rows, cols, rows, lines };
  }

  #drawChanges(painter: Painter, seat: Seat): void {
    const tile = this.wall.tileOf(seat);
    if (!tile) return;
    const { mirror } = seat, body = bodyOf(tile);
    for (const { top, bottom, count } of mirror.scrolls) {
      // Scrolling spares the rows that stay, so it is no use when few do.
      if (bottom > body.rows || Math.abs(count) > (bottom - top) * 0.75) continue;
      painter.scroll({ top: body.y + top, bottom: body.y + bottom, count }, body.x, body.cols);
    }
    drawLayer(painter, { ...body, lines: mirror.lines }, mirror.changedTop, mirror.changedBottom);
  }

  #cursor(): Point | undefined {
    const seat = this.wall.focused, tile: Tile | undefined = this.wall.focusedTile;
    if (!tile || !seat?.attachment?.open || this.wall.popup) return undefined;
    const { x, y } = seat.mirror;
    return x < tile.cols && y < tile.rows - 1 ? { x: tile.x + x, y: tile.y + 1 + y } : undefined;
  }

  #modes(hasCursor: boolean): OuterModes {
    const seat = this.wall.focused;
    if (!seat?.attachment?.open || this.wall.popup) return { ...PLAIN_MODES, cursorVisible: false };
    const { modes, cursorShape, kittyFlags, otherKeys } = seat.mirror;
    return {
      cursorVisible: hasCursor && (modes & CURSOR_VISIBLE) !== 0,
      cursorShape,
      cursorKeys: (modes & CURSOR_KEYS) !== 0,
      keypad: (modes & KEYPAD) !== 0,
      mouse: 0,
      kittyFlags,
      otherKeys,
    };
  }
}
