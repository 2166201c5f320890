/** Draws a viewer: everything if its scene has changed, or else only the rows of panes that have. */

import { covers, type Rect } from "../state/layout/geometry.ts";
import { loadCode } from "../system/unpacked.ts";
import { outerModesFor } from "../term/painting/outer_modes.ts";
import { Painter } from "../term/painting/painter.ts";
import type { Point } from "../term/screen/cell.ts";
import { CURSOR_VISIBLE, REVERSE_VIDEO } from "../term/screen/modes.ts";
import { reversed, type Row } from "../term/screen/row.ts";
import { printable } from "../term/screen/unicode.ts";
import type { Scroll } from "../term/sync/screen_sync.ts";
import type { Pane } from "../wall/panes/pane.ts";
import { coverOf, type Scene, sceneOf } from "../wall/viewer/scene.ts";
import type { Viewer } from "../wall/viewer/viewer.ts";
import type { Scrollback } from "../wall/widgets/scrollback/scrollback.ts";
import { type Abilities, guessAbilities } from "./abilities.ts";
import { barOverlay, keysLayer } from "./bar.ts";
import { centred, type ClickTarget, drawLayer, type Layer, type Overlay } from "./layer.ts";
import { cardOverlay, noticeLayer, popupOverlay } from "./overlays.ts";
import type { Pictures } from "./pictures/pictures.ts";
import { drawRails, floatFrame } from "./rails.ts";
import type { Tty } from "./tty.ts";
import { Views } from "./views.ts";

/** Collects requests to draw, and serves them in one frame, when the terminal is ready for one. */
export class Display {
  abilities: Abilities = guessAbilities((name) => Deno.env.get(name));
  readonly #views = new Views(() => this.redraw());
  #painter: Painter | undefined;
  #everything = false;
  /** The scene may have changed. Most news of a host is of sessions that are not on show. */
  #mayHaveChanged = false;
  #sources: unknown[] = [];
  #panes: Pane[] = [];
  #state: "idle" | "scheduled" | "stopped" = "idle";
  /** What was drawn after the tiled panes, as last composed. It is drawn again over their changes. */
  #overlays: Layer[] = [];
  #targets: ClickTarget[] = [];
  #title = "";
  /** Where the popup's preview is. */
  #previewed: Rect | undefined;
  /** Under a popup that freezes them, each pane shows what it held when that opened. */
  readonly #stills = new Map<Pane, readonly Row[]>();
  /** The top row of each scrollback, as last drawn. */
  readonly #drawnTops = new WeakMap<Scrollback, number>();
  /** Some pane was last drawn in reverse video, which only a whole frame keeps up. */
  #reversing = false;
  #pictures: Pictures | undefined;
  #loading: Promise<unknown> | undefined;
  /** How pictures were last drawn. */
  #way: Abilities["pictures"] | undefined;

  constructor(readonly tty: Tty, readonly viewer: () => Viewer) {}

  /** The terminal's content is no longer known: clear it and start again. */
  reset(): void {
    this.#painter = undefined;
    this.redraw();
  }

  redraw(): void {
    this.#everything = true;
    this.catchUp();
  }

  redrawIfChanged(): void {
    this.#mayHaveChanged = true;
    this.catchUp();
  }

  redrawPane(pane: Pane): void {
    const { popup, scrollbacks } = this.viewer();
    if (popup?.freezesPanes || scrollbacks.has(pane)) {
      // The rows are drawn with the next whole frame, even if no frame has seen what covers them.
      this.#sources = [];
      return pane.mirror.settle();
    }
    if (this.#reversing || pane.mirror.modes & REVERSE_VIDEO || pane.isFloat) {
      this.#everything = true;
    }
    if (!this.#panes.includes(pane)) this.#panes.push(pane);
    this.catchUp();
  }

  /** Draws whatever has been asked for. */
  catchUp(): void {
    if (this.#state !== "idle") return;
    this.#state = "scheduled";
    Promise.resolve().then(() => this.#frame());
  }

  /** What takes every picture off the terminal. */
  clearPictures(): string {
    return this.#pictures?.clear() ?? "";
  }

  stop(): void {
    this.#state = "stopped";
  }

  targetAt(cell: Point): ClickTarget | undefined {
    return this.#targets.findLast((target) => covers(target, cell));
  }

  #frame(): void {
    if (this.#state === "stopped") return;
    this.#state = "idle";
    if (this.tty.isBehind) return;
    const viewer = this.viewer(), { abilities } = this;
    const chosen = viewer.wall.config.pictures,
      way = chosen === "auto" ? abilities.pictures : chosen;
    if (this.#way !== (this.#way = way) && this.#pictures) {
      [this.#painter, this.#everything] = [undefined, true];
    }
    const scene = this.#everything || this.#mayHaveChanged ? sceneOf(viewer) : undefined;
    if (scene && this.#takeChanges(viewer, scene)) this.#everything = true;
    this.#mayHaveChanged = false;
    if (!this.#everything && this.#panes.length === 0 && scene && !this.#pictures) return;
    let before = this.#painter ? "" : `${this.clearPictures()}\x1b[0m\x1b[2J`;
    const painter = this.#painter ??= new Painter(viewer.options.size);
    painter.support = abilities.support;
    painter.sideMargins = abilities.sideMargins;
    if (this.#everything) before += this.#compose(painter, viewer, scene!);
    for (const pane of this.#panes) {
      if (!this.#everything) this.#drawChanges(painter, viewer, pane);
      pane.mirror.settle();
    }
    for (const layer of this.#overlays) drawLayer(painter, layer);
    this.#everything = false;
    this.#panes = [];
    const pane = viewer.popup ? undefined : viewer.focused;
    const back = pane && viewer.scrollbacks.get(pane);
    const program = pane?.attachment?.open && !back ? pane.mirror : undefined;
    const cell = back
      ? { x: back.cursor.x, y: back.cursor.y - back.top }
      : program && (viewer.predictions.guessFor(pane) ?? program);
    const body = viewer.layerOf(pane)?.body,
      place = cell && body && { x: body.x + cell.x, y: body.y + cell.y };
    const cursor = place && covers(body, place) ? place : undefined;
    const visible = cursor !== undefined && (!program || (program.modes & CURSOR_VISIBLE) !== 0);
    const pictures = this.#drawPictures(painter, viewer);
    this.tty.present(
      before + painter.flush(cursor) + (pictures && pictures + painter.recover(cursor)),
      outerModesFor(program, visible, viewer.wall.config.mouse),
    );
  }

  /** Whether anything that a whole frame is drawn from has changed since this was last asked. */
  #takeChanges(viewer: Viewer, scene: Scene): boolean {
    const { popup, scrollbacks, wall: { settings }, arrangement: { layers } } = viewer;
    const before = this.#sources;
    // These draw what is not in the scene.
    if (popup || scrollbacks.size > 0) return this.#sources = [], true;
    this.#sources = [
      JSON.stringify(scene),
      settings,
      ...layers.flatMap(({ pane }) => [pane.mirror.lines, pane.attachment?.open]),
    ];
    return this.#sources.some((one, i) => one !== before[i]);
  }

  /** Returns what the terminal needs to be told besides the picture. */
  #compose(painter: Painter, viewer: Viewer, scene: Scene): string {
    const {
      arrangement: { layers, area, barRow },
      options: { size },
      wall: { settings: { theme } },
      popup,
    } = viewer;
    const canvas = { views: this.#views, theme, size };
    this.#overlays = [];
    this.#targets = [];
    this.#reversing = false;
    if (!popup?.freezesPanes) this.#stills.clear();
    const lay = ({ layers, targets }: Overlay, staysOnTop: boolean): void => {
      if (staysOnTop) this.#overlays.push(...layers);
      else for (const layer of layers) drawLayer(painter, layer);
      this.#targets.push(...targets);
    };
    for (let y = 0; y < size.rows; y++) painter.edit(y).clear(0);
    drawRails(painter, scene.panes.filter(({ number }) => number !== undefined), theme);
    if (barRow !== undefined) lay(barOverlay(scene.bar, barRow, size.cols, theme), false);
    let footerRows = 0;
    scene.panes.forEach((view, index) => {
      const { pane, body } = layers[index], lines = this.#linesOf(painter, viewer, pane, body);
      if (pane.isFloat) this.#targets = this.#targets.filter(({ y }) => y === barRow);
      lay({
        layers: [...pane.isFloat ? [floatFrame(view, theme)] : [], { ...body, lines }],
        targets: [],
      }, pane.isFloat);
      const card = view.card && cardOverlay(view, view.card, this.#views, theme);
      if (card) lay(card, true);
      if (view.focused && view.card?.isFooter) footerRows = card!.layers[0].rows;
    });
    if (scene.emptyHint) {
      drawLayer(
        painter,
        centred(this.#views.render("EmptyWall", { hint: scene.emptyHint }, size.cols), area),
      );
    }
    if (scene.keys) this.#overlays.push(keysLayer(scene.keys, area, theme));
    const shown = scene.popup &&
      popupOverlay(scene.popup, popup!.preview?.attachment?.mirror, canvas);
    if (shown) lay(shown, true);
    this.#previewed = popup?.preview && shown?.layers.at(-1);
    const foot = (popup ? undefined : viewer.layerOf(viewer.focused)?.body) ?? area;
    const above = { ...foot, rows: popup ? foot.rows : Math.max(1, foot.rows - footerRows) };
    if (scene.notice) this.#overlays.push(noticeLayer(scene.notice, above, canvas));
    return this.#title === (this.#title = scene.title)
      ? ""
      : `\x1b]2;${printable(scene.title)}\x07`;
  }

  #linesOf(painter: Painter, viewer: Viewer, pane: Pane, body: Rect): readonly Row[] {
    const cover = coverOf(viewer, pane), back = viewer.scrollbacks.get(pane);
    if (cover && back) {
      this.#scroll(painter, body, {
        top: 0,
        bottom: body.rows,
        count: back.top - (this.#drawnTops.get(back) ?? back.top),
      });
      this.#drawnTops.set(back, back.top);
    }
    if (cover) return cover;
    const isReversed = (pane.mirror.modes & REVERSE_VIDEO) !== 0;
    const shown = viewer.predictions.screenOf(pane).lines,
      lines = isReversed ? shown.map(reversed) : shown;
    this.#reversing ||= isReversed;
    if (!viewer.popup?.freezesPanes) return lines;
    return this.#stills.getOrInsertComputed(pane, () => lines.map((line) => line.clone()));
  }

  #scroll(painter: Painter, body: Rect, { top, bottom, count }: Scroll): void {
    // Scrolling spares the rows that stay, so it is no use when few do.
    if (count === 0 || bottom > body.rows || Math.abs(count) > (bottom - top) * 0.75) return;
    if (this.#pictures?.areShown) return;
    painter.scroll({ top: body.y + top, bottom: body.y + bottom, count }, body.x, body.cols);
  }

  /** Returns what is to follow the frame's text. */
  #drawPictures(painter: Painter, viewer: Viewer): string {
    if (this.#pictures) {
      return this.#pictures.draw(painter, viewer, this.#way!, this.abilities, this.#previewed);
    }
    if (!this.#loading && painter.wanted.some((row) => row.hasPicture)) {
      this.#loading = loadCode(() => import("./pictures/pictures.ts")).then(
        ({ Pictures }) => {
          this.#pictures = new Pictures(() => this.catchUp());
          this.catchUp();
        },
      ).catch(() => this.#loading = undefined);
    }
    return "";
  }

  #drawChanges(painter: Painter, viewer: Viewer, pane: Pane): void {
    const { mirror } = pane, body = viewer.layerOf(pane)?.body;
    if (!body) return;
    // What lies over the pane would move with it.
    if (this.#overlays.length === 0) {
      for (const step of mirror.scrolls) this.#scroll(painter, body, step);
    }
    drawLayer(
      painter,
      { ...body, lines: viewer.predictions.screenOf(pane).lines },
      mirror.changedTop,
      mirror.changedBottom,
    );
  }
}
