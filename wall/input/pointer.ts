/** What the mouse does: focus, resize, select and scroll, or go to a program that asks for it. */

import { covers, neighbours } from "../../state/layout/geometry.ts";
import type { Direction } from "../../state/layout/tree.ts";
import { toBytes } from "../../term/bytes.ts";
import { encodeKey } from "../../term/input/keys.ts";
import {
  encodeMouse,
  LEFT_BUTTON,
  type Mouse,
  MOUSE_ALT,
  WHEEL_DOWN,
  WHEEL_UP,
} from "../../term/input/mouse.ts";
import type { Point, Size } from "../../term/screen/cell.ts";
import { ALTERNATE_SCREEN, ALTERNATE_SCROLL, MOUSE_TRACKING } from "../../term/screen/modes.ts";
import type { Pane } from "../panes/pane.ts";
import type { PaneLayer } from "../viewer/arrangement.ts";
import type { Viewer } from "../viewer/viewer.ts";
import type { Popup } from "../widgets/popup.ts";
import { wordAround } from "../widgets/scrollback/motions.ts";
import type { Scrollback } from "../widgets/scrollback/scrollback.ts";

const WHEEL_ROWS = 3;
const MULTI_CLICK_MS = 400;
/** How long a clicked word stays lit, to show what was copied. */
const FLASH_MS = 200;

/** What a held button is doing. */
type Drag =
  | { kind: "rail"; key: string; direction: Direction }
  | { kind: "program"; pane: Pane }
  | { kind: "select"; pane: Pane; from: Point; started: boolean };

function inside({ body }: PaneLayer, { x, y }: Point): Point {
  return { x: x - body.x, y: y - body.y };
}

/** One viewer's mouse. */
export class Pointer {
  #drag: Drag | undefined;
  #click = { x: -1, y: -1, at: 0, count: 0 };
  /** Where a clicked word is lit. */
  #flash: Scrollback | undefined;

  constructor(readonly viewer: Viewer) {}

  handle(mouse: Mouse): void {
    const { viewer } = this, isWheel = mouse.button >= WHEEL_UP;
    if (viewer.popup) return isWheel ? this.#scrollPopup(viewer.popup, mouse) : undefined;
    if (this.#drag && mouse.action !== "press") return this.#continue(this.#drag, mouse);
    // The column after a tile is a rail, and belongs to it.
    const layer = viewer.arrangement.layers.findLast(({ pane, frame }) =>
      covers({ ...frame, cols: frame.cols + (pane.isFloat ? 0 : 1) }, mouse)
    );
    if (!layer) return;
    const { pane } = layer, onRail = !covers(layer.body, mouse);
    const isProgramsOwn = !onRail && pane === viewer.focused && this.#programWants(pane);
    // With the mouse off, a terminal sends events only because the focused program asked for them.
    if (!viewer.wall.config.mouse && !viewer.options.hasOwnBar && !isProgramsOwn) return;
    if (isWheel) return onRail ? undefined : this.#wheel(pane, mouse);
    if (mouse.action === "press") {
      return onRail ? this.#grabRail(layer, mouse) : this.#press(layer, mouse);
    }
    if (isProgramsOwn) this.#forward(pane, mouse);
  }

  /** For a front end that selects and scrolls by itself, and may draw a session at any scale. */
  overProgram(pane: Pane, mouse: Mouse): void {
    const { viewer } = this, isWheel = mouse.button >= WHEEL_UP, { cols, lines } = pane.mirror;
    if (viewer.popup) return;
    const back = viewer.scrollbacks.get(pane);
    if (back?.transient) back.close();
    if (mouse.action === "press" && !isWheel && pane !== viewer.focused) viewer.focusOn(pane);
    if (this.#programWants(pane)) this.#report(pane, mouse, mouse, { cols, rows: lines.length });
    else if (isWheel) this.#wheel(pane, mouse);
  }

  /** Puts out a clicked word, so that the keys that follow are not taken for scrollback keys. */
  endFlash(): void {
    if (this.#flash) this.#release(this.#flash);
    this.#flash = undefined;
  }

  #programWants(pane: Pane): boolean {
    const { scrollbacks, options } = this.viewer;
    return (pane.mirror.modes & MOUSE_TRACKING) !== 0 && pane.state === "live" &&
      !scrollbacks.has(pane) && !options.readOnly;
  }

  /** For a passive viewer, only keys take the session's size. */
  #send(pane: Pane, bytes: Uint8Array, isDeliberate: boolean): void {
    const { passive, readOnly } = this.viewer.options;
    if (isDeliberate && !passive) pane.type(bytes, this.viewer);
    else if (!readOnly) pane.report(bytes);
  }

  #forward(pane: Pane, mouse: Mouse): void {
    const layer = this.viewer.layerOf(pane);
    if (layer) this.#report(pane, mouse, inside(layer, mouse), layer.body);
  }

  #report(pane: Pane, mouse: Mouse, { x, y }: Point, { cols, rows }: Size): void {
    const cell = { x: Math.max(0, Math.min(x, cols - 1)), y: Math.max(0, Math.min(y, rows - 1)) };
    this.#send(
      pane,
      encodeMouse({ ...mouse, ...cell }, pane.mirror.modes),
      mouse.action !== "move",
    );
  }

  #scrollPopup(popup: Popup, { button, action }: Mouse): void {
    if (button > WHEEL_DOWN || action !== "press" || popup.view().kind === "dialog") return;
    popup.key({ name: button === WHEEL_UP ? "Up" : "Down", mods: 0 });
    this.viewer.changed();
  }

  #wheel(pane: Pane, mouse: Mouse): void {
    if (this.#programWants(pane)) return this.#forward(pane, mouse);
    if (mouse.button > WHEEL_DOWN || mouse.action !== "press") return;
    const up = mouse.button === WHEEL_UP, { modes } = pane.mirror;
    let back = this.viewer.scrollbacks.get(pane);
    if (!back && modes & ALTERNATE_SCREEN) {
      const arrows = encodeKey({ name: up ? "Up" : "Down", mods: 0 }, pane.mirror).repeat(
        WHEEL_ROWS,
      );
      if (modes & ALTERNATE_SCROLL) this.#send(pane, toBytes(arrows), true);
      return;
    }
    if (up) back ??= this.viewer.lookBack(pane);
    back?.step(() => {
      back.scroll(up ? -WHEEL_ROWS : WHEEL_ROWS, true);
      this.#closeIfDone(back);
    });
  }

  #closeIfDone(back: Scrollback): void {
    if (back.transient && back.top >= back.lastTop && !back.selection) back.close();
  }

  #grabRail({ pane, frame }: PaneLayer, mouse: Mouse): void {
    const { viewer } = this, { tiled, zoomed } = viewer.arrangement;
    if (mouse.button !== LEFT_BUTTON || pane.isFloat) return;
    const canResize = !zoomed && !viewer.options.readOnly;
    if (mouse.x === frame.x + frame.cols) {
      if (canResize) this.#drag = { kind: "rail", key: pane.key, direction: "beside" };
      return;
    }
    const [above] = canResize ? neighbours(tiled, { ...frame, key: pane.key }, "up") : [];
    this.#drag = above && { kind: "rail", key: above.key, direction: "stacked" };
    // During a broadcast, a click on the focused pane's rail takes it out, or back in.
    if (viewer.broadcast && pane === viewer.focused) {
      viewer.run({ name: "broadcast_pane", args: {} });
    }
    viewer.focusOn(pane);
  }

  #press(layer: PaneLayer, mouse: Mouse): void {
    const { pane } = layer, { clock } = this.viewer.wall;
    if (pane !== this.viewer.focused) this.viewer.focusOn(pane);
    if (this.#programWants(pane)) {
      this.#drag = { kind: "program", pane };
      return this.#forward(pane, mouse);
    }
    if (mouse.button !== LEFT_BUTTON) return;
    const last = this.#click, at = clock.now(), from = inside(layer, mouse);
    const again = last.x === mouse.x && last.y === mouse.y && at - last.at < MULTI_CLICK_MS;
    const { count } = this.#click = {
      x: mouse.x,
      y: mouse.y,
      at,
      count: again ? last.count + 1 : 1,
    };
    this.#drag = count === 1 ? { kind: "select", pane, from, started: false } : undefined;
    if (count === 1) this.endFlash();
    const back = this.#flash = count > 1 ? this.viewer.lookBack(pane) : undefined;
    back?.step(async () => {
      const clicked = { x: from.x, y: back.top + from.y };
      const [start, end] = count === 2 ? await wordAround(back.rows, clicked) : [clicked, clicked];
      this.#selectFrom(back, start, count === 2 ? "characters" : "lines");
      back.moveTo(end);
      await back.copy();
      clock.after(FLASH_MS, () => this.#click.at === at && this.endFlash());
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
    const { viewer } = this, { wall, arrangement: { tiled, area } } = viewer;
    if (mouse.action === "release") this.#drag = undefined;
    if (drag.kind === "program") return this.#forward(drag.pane, mouse);
    if (drag.kind === "select") {
      const layer = viewer.layerOf(drag.pane);
      return layer && this.#extend(drag, inside(layer, mouse), mouse);
    }
    const { key, direction } = drag, tile = tiled.find((tile) => tile.key === key);
    if (!tile) return;
    const cells = direction === "beside"
      ? mouse.x - tile.x - tile.cols
      : mouse.y - tile.y - tile.rows;
    if (cells !== 0) {
      wall.edit([{ do: "resize", area, key, direction, cells, farEdge: true }], {
        isPartial: true,
      });
    }
    if (mouse.action === "release") wall.workspaces.saved();
  }

  #extend(drag: Extract<Drag, { kind: "select" }>, to: Point, mouse: Mouse): void {
    const { from, started } = drag;
    if (!started && to.x === from.x && to.y === from.y) return;
    drag.started = true;
    const back = this.viewer.lookBack(drag.pane);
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
