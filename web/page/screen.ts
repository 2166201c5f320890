/** One xterm.js terminal, at its session's size, in a box that may have another. */

import { WebLinksAddon } from "@xterm/addon-web-links";
import { Terminal } from "@xterm/xterm";
import { MAX_SIZE, type Point, type Size } from "../../term/screen/cell.ts";
import { make } from "./dom.ts";
import type { Spot } from "./gestures.ts";
import { cellAt, FONT } from "./ruler.ts";
import { applyTheme } from "./theme.ts";
import { daemonWidths } from "./widths.ts";

/** A session too large for its box is drawn smaller, down to the last of these, and then scrolls. */
const FONT_SIZES = [14, 13, 12, 11, 10, 9, 8];
const PADDING = { x: 8, y: 4 };
const LINK = /(?:https?:\/\/|mailto:)[^\s"'<>`]*[^\s"'<>`.,:;!?)\]}]/i;

function openLink(_: MouseEvent, link: string): void {
  if (/^(https?|mailto):$/.test(URL.parse(link)?.protocol ?? "")) {
    open(link, "_blank", "noreferrer");
  }
}

/** Where screens go. */
export interface Frame {
  readonly body: HTMLElement;
  /** The body's size in pixels, kept because asking for it forces a layout. */
  readonly area: { width: number; height: number };
}

/** Adds itself to its frame. */
export class Screen {
  readonly box: HTMLElement = make("div");
  readonly terminal: Terminal;
  /** The row that was last scrolled into view for the cursor. */
  #followed = -1;
  /** The session's. A change of font is slow, so none is made before this is known. */
  #size: Size | undefined;

  constructor(readonly frame: Frame, scrollback: number) {
    const terminal = this.terminal = new Terminal({
      allowProposedApi: true,
      fontFamily: FONT,
      fontSize: FONT_SIZES[0],
      ...applyTheme(),
      scrollback,
      macOptionClickForcesSelection: true,
      linkHandler: {
        allowNonHttpProtocols: true,
        activate: openLink,
        // A link's text need not be its address.
        hover: (_, link) => this.box.title = link,
        leave: () => this.box.title = "",
      },
    });
    terminal.unicode.register(daemonWidths());
    terminal.unicode.activeVersion = "mux";
    terminal.loadAddon(new WebLinksAddon(openLink, { urlRegex: LINK }));
    this.box.className = "screen";
    frame.body.append(this.box);
    terminal.open(this.box);
    // A selection may end anywhere on the page.
    const copyOnRelease = (): void =>
      addEventListener("mouseup", () => this.copy(), { once: true });
    this.box.addEventListener("mousedown", copyOnRelease, true);
  }

  /** The cells that the box has room for; undefined while it is hidden. */
  room(fontSize: number = FONT_SIZES[0]): Size | undefined {
    const { width, height } = this.frame.area, cell = cellAt(fontSize);
    if (width === 0) return undefined;
    const count = (pixels: number, each: number, most: number): number =>
      Math.max(2, Math.min(Math.floor(pixels / each), most));
    return {
      cols: count(width - PADDING.x, cell.width, MAX_SIZE.cols),
      rows: count(height - PADDING.y, cell.height, MAX_SIZE.rows),
    };
  }

  get rowHeight(): number {
    return cellAt(this.terminal.options.fontSize!).height;
  }

  resize({ cols, rows }: Size): void {
    this.#size = { cols, rows };
    this.fit();
    this.terminal.resize(cols, rows);
  }

  /** Picks the largest font in which the whole session shows. */
  fit(): void {
    const { terminal } = this, size = this.#size;
    if (!size) return;
    const fits = (fontSize: number): boolean => {
      const room = this.room(fontSize) ?? size;
      return size.cols <= room.cols && size.rows <= room.rows;
    };
    const fitting = FONT_SIZES.find(fits);
    terminal.options.fontSize = fitting ?? FONT_SIZES.at(-1);
    this.box.classList.toggle("clipped", fitting === undefined);
    this.#followed = -1;
    this.followCursor();
  }

  /** Scrolls a session that does not fit to the cursor's row, if that has changed. */
  followCursor(): void {
    const { box } = this, row = this.terminal.buffer.active.cursorY;
    if (!box.classList.contains("clipped") || row === this.#followed) return;
    this.#followed = row;
    // The terminal takes its new height only when it is drawn.
    requestAnimationFrame(() => {
      const { rowHeight } = this, top = row * rowHeight;
      const least = top + 2 * rowHeight - box.clientHeight;
      box.scrollTop = Math.min(top, Math.max(box.scrollTop, least));
    });
  }

  /** Moves a session that is too tall down by `pixels`. False if it is at that edge. */
  pan(pixels: number): boolean {
    const { box } = this, { scrollTop, scrollHeight, clientHeight } = box;
    const left = pixels < 0 ? scrollTop : scrollHeight - clientHeight - scrollTop;
    if (!box.classList.contains("clipped") || left < 1) return false;
    box.scrollTop += pixels;
    return true;
  }

  /** The nearest cell. */
  cellUnder({ clientX, clientY }: Spot): Point {
    const { cols, rows, element } = this.terminal;
    const { x, y, width, height } = element!.getBoundingClientRect();
    const index = (share: number, count: number): number =>
      Math.max(0, Math.min(Math.floor(share * count), count - 1));
    return { x: index((clientX - x) / width, cols), y: index((clientY - y) / height, rows) };
  }

  copy(): void {
    const text = this.terminal.getSelection();
    if (text !== "") navigator.clipboard.writeText(text).catch(() => {});
  }

  dispose(): void {
    this.terminal.dispose();
    this.box.remove();
  }
}
