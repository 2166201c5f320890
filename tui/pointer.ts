/** What the mouse does: focus, resize, select and scroll, or go to a program that asks for it. */

import { neighbours, resizePane, type Tile } from "../state/geometry.ts";
import type { Direction } from "../state/tree.ts";
import { delay } from "../system/clock.ts";
import { toBytes } from "../term/bytes.ts";
import { encodeKey } from "../term/input/keys.ts";
import {
  encodeMouse,
  LEFT_BUTTON,
  type Mouse,
  MOUSE_ALT,
  WHEEL_DOWN,
  WHEEL_UP,
} from "../term/input/mouse.ts";
import type { Point } from "../term/screen/cell.ts";
import { ALTERNATE_SCREEN, ALTERNATE_SCROLL, MOUSE_TRACKING } from "../term/screen/modes.ts";
import type { Seat } from "../wall/panes/pane.ts";
import { areaOf } from "./arrangement.ts";
import { wordAround } from "./scrollback/motions.ts";
import type { Scrollback } from "./scrollback/scrollback.ts";
import type { Wall } from "./wall.ts";

const WHEEL_ROWS = 3;
const MULTI_CLICK_MS = 400;
/** How long a clicked word stays lit, to show what was copied. */
const FLASH_MS = 200;

/** What a held button is doing. */
type Drag =
  | { kind: "rail"; key: string; direction: Direction }
  | { kind: "program"; seat: Seat }
  | { kind: "select"; seat: Seat; from: Point; started: boolean };

function within(tile: Tile, { x, y }: Point): Point {
  return { x: x - tile.x, y: y - tile.y - 1 };
}

/** The wall's mouse. */
export class Pointer {
  #drag: Drag | undefined;
  #click = { x: -1, y: -1, at: 0, count: 0 };
  /** Where a clicked word is lit. */
  #flash: Scrollback | undefined;

  constructor(readonly wall: Wall) {}

  handle(mouse: Mouse): void {
    const { wall } = this;
    if (wall.popup) return;
    if (this.#drag && mouse.action !== "press") return this.#continue(this.#drag, mouse);
    const tile = wall.arrangement.shown.find(({ x, y, cols, rows }) =>
      mouse.x >= x && mouse.x <= x + cols && mouse.y >= y && mouse.y < y + rows
    );
    if (!tile) return;
    const seat = wall.model.seats.get(tile.key)!;
    const onRail = mouse.y === tile.y || mouse.x === tile.x + tile.cols;
    // With the mouse off, events come only because the focused program asked for them.
    if (!wall.config.mouse && (onRail || seat !== wall.focused || !this.#programWants(seat))) {
      return;
    }
    if (mouse.button >= WHEEL_UP) return onRail ? undefined : this.#wheel(seat, mouse);
    if (mouse.action === "press") {
      return onRail ? this.#grabRail(tile, mouse) : this.#press(seat, tile, mouse);
    }
    if (!onRail && seat === wall.focused && this.#programWants(seat)) this.#forward(seat, mouse);
  }

  /** Puts out a clicked word, so that the keys that follow are not taken for scrollback keys. */
  endFlash(): void {
    if (this.#flash) this.#release(this.#flash);
    this.#flash = undefined;
  }

  #programWants(seat: Seat): boolean {
    return (seat.mirror.modes & MOUSE_TRACKING) !== 0 && seat.state === "live" &&
      !this.wall.scrollbacks.has(seat);
  }

  #forward(seat: Seat, mouse: Mouse): void {
    const tile = this.wall.tileOf(seat);
    if (!tile) return;
    const { x, y } = within(tile, mouse);
    const inside = {
      x: Math.max(0, Math.min(x, tile.cols - 1)),
      y: Math.max(0, Math.min(y, tile.rows - 2)),
    };
    const bytes = encodeMouse({ ...mouse, ...inside }, seat.mirror.modes);
    if (mouse.action === "move") seat.report(bytes);
    else seat.type(bytes);
  }

  #wheel(seat: Seat, mouse: Mouse): void {
    if (this.#programWants(seat)) return this.#forward(seat, mouse);
    if (mouse.button > WHEEL_DOWN || mouse.action !== "press") return;
    const up = mouse.button === WHEEL_UP, { modes } = seat.mirror;
    let back = this.wall.scrollbacks.get(seat);
    if (!back && modes & ALTERNATE_SCREEN) {
      const arrows = encodeKey({ name: up ? "Up" : "Down", mods: 0 }, seat.mirror).repeat(
        WHEEL_ROWS,
      );
      if (modes & ALTERNATE_SCROLL) seat.type(toBytes(arrows));
      return;
    }
    if (up) back ??= this.#lookBack(seat);
    back?.step(() => {
      back.scroll(up ? -WHEEL_ROWS : WHEEL_ROWS, true);
      this.#closeIfDone(back);
    });
  }

  #lookBack(seat: Seat): Scrollback | undefined {
    const open = this.wall.scrollbacks.get(seat), back = open ?? this.wall.lookBack(seat);
    if (back && !open) back.transient = true;
    return back;
  }

  #closeIfDone(back: Scrollback): void {
    if (back.transient && back.top >= back.lastTop && !back.selection) back.close();
  }

  #grabRail(tile: Tile, mouse: Mouse): void {
    if (mouse.button !== LEFT_BUTTON) return;
    if (mouse.x === tile.x + tile.cols) {
      this.#drag = { kind: "rail", key: tile.key, direction: "beside" };
      return;
    }
    const [above] = neighbours(this.wall.arrangement.shown, tile, "up");
    this.#drag = above && { kind: "rail", key: above.key, direction: "stacked" };
    this.wall.setFocus(tile.key);
  }

  #press(seat: Seat, tile: Tile, mouse: Mouse): void {
    if (seat !== this.wall.focused) this.wall.setFocus(tile.key);
    if (this.#programWants(seat)) {
      this.#drag = { kind: "program", seat };
      return this.#forward(seat, mouse);
    }
    if (mouse.button !== LEFT_BUTTON) return;
    const last = this.#click, at = performance.now(), from = within(tile, mouse);
    const again = last.x === mouse.x && last.y === mouse.y && at - last.at < MULTI_CLICK_MS;
    const { count } = this.#click = {
      x: mouse.x,
      y: mouse.y,
      at,
      count: again ? last.count + 1 : 1,
    };
    this.#drag = count === 1 ? { kind: "select", seat, from, started: false } : undefined;
    if (count === 1) this.endFlash();
    const back = this.#flash = count > 1 ? this.#lookBack(seat) : undefined;
    back?.step(async () => {
      const clicked = { x: from.x, y: back.top + from.y };
      const [start, end] = count === 2 ? await wordAround(back.rows, clicked) : [clicked, clicked];
      this.#selectFrom(back, start, count === 2 ? "characters" : "lines");
      back.moveTo(end);
      await back.copy();
      delay(FLASH_MS).then(() => this.#click.at === at && this.endFlash());
    });
  }

  #selectFrom(back: Scrollback, from: Point, kind: Parameters<Scrollback["select"]>[0]): void {
    back.select(undefined);
    back.moveTo(from);
    back.select(kind);
  }

  #release(back: Scrollback): void {
    back.step(() => {
      back.select(undefined);
      this.#closeIfDone(back);
    });
  }

  #continue(drag: Drag, mouse: Mouse): void {
    const { wall } = this;
    if (mouse.action === "release") this.#drag = undefined;
    if (drag.kind === "program") return this.#forward(drag.seat, mouse);
    const tile = wall.arrangement.shown.find(({ key }) =>
      key === (drag.kind === "rail" ? drag.key : drag.seat.key)
    );
    if (!tile) return;
    if (drag.kind === "select") return this.#extend(drag, within(tile, mouse), mouse);
    const { key, direction } = drag, area = areaOf(wall.size);
    const cells = direction === "beside"
      ? mouse.x - tile.x - tile.cols
      : mouse.y - tile.y - tile.rows;
    if (cells === 0) return;
    wall.attempt(() =>
      wall.model.change((tree) => resizePane(tree, area, { key, direction, cells, farEdge: true }))
    );
  }

  #extend(drag: Extract<Drag, { kind: "select" }>, to: Point, mouse: Mouse): void {
    const { from, started } = drag;
    if (!started && to.x === from.x && to.y === from.y) return;
    drag.started = true;
    const back = this.#lookBack(drag.seat);
    back?.step(async () => {
      if (!started) {
        this.#selectFrom(
          back,
          { x: from.x, y: back.top + from.y },
          mouse.mods & MOUSE_ALT ? "block" : "characters",
        );
      }
      // Past the top or the bottom, the view follows a row at a time.
      back.moveTo({ x: to.x, y: back.top + Math.max(-1, Math.min(to.y, back.owner.size().rows)) });
      if (mouse.action === "release") await back.copy();
    });
    if (back && mouse.action === "release") this.#release(back);
  }
}
