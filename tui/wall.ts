/** The terminal wall: its state, and the wiring between the terminal and the model. */

import { Catalogue } from "../backends/catalogue.ts";
import type { Config } from "../state/config.ts";
import type { Tile } from "../state/geometry.ts";
import type { LayoutStore } from "../state/layout_store.ts";
import { keyOf, leavesOf, shareRoom } from "../state/tree.ts";
import { messageOf } from "../system/errors.ts";
import { toBytes } from "../term/bytes.ts";
import type { InputEvent } from "../term/input/input_parser.ts";
import type { Size } from "../term/screen/cell.ts";
import { type Action, describeKey } from "../wall/input/bindings.ts";
import { type Alert, DEFAULT_SIZE, type Seat } from "../wall/panes/pane.ts";
import { type WallEvents, WallModel, type WallOptions } from "../wall/wall.ts";
import { type Abilities, guessAbilities, learn } from "./abilities.ts";
import { arrange, type Arrangement, bodyOf } from "./arrangement.ts";
import { Choosers } from "./choosers.ts";
import { Display } from "./display.ts";
import { Ender } from "./ending.ts";
import { Keyboard } from "./keyboard.ts";
import { Picker } from "./picker/picker.ts";
import { Pointer } from "./pointer.ts";
import type { Popup } from "./popup.ts";
import { Questions } from "./questions.ts";
import { Scrollback } from "./scrollback/scrollback.ts";
import { makeTheme, type Theme } from "./theme.ts";
import { Tty, type TtyEvents } from "./tty.ts";

/** A notice stays this long, and longer if there is more to read. */
const NOTICE_MS = 4000;
const NOTICE_MS_PER_CHARACTER = 30;
/** A notice covers the prompt, so a key takes it away once there has been time to see it. */
const NOTICE_GLANCE_MS = 1500;

/** One wall on one terminal. */
export class Wall implements WallEvents, TtyEvents {
  readonly tty: Tty = new Tty();
  readonly config: Config;
  readonly model: WallModel;
  readonly browser: Catalogue;
  readonly choosers: Choosers = new Choosers();
  readonly display: Display = new Display(this);
  readonly keyboard: Keyboard = new Keyboard(this);
  readonly pointer: Pointer = new Pointer(this);
  readonly theme: Theme;
  /** The panes that are looking back. */
  readonly scrollbacks = new Map<Seat, Scrollback>();
  readonly questions: Questions = new Questions(this);
  readonly paneEnder: Ender = new Ender(this);
  readonly pickerEnder: Ender = new Ender(this);
  abilities: Abilities = guessAbilities((name) => Deno.env.get(name));
  size: Size = this.tty.size;
  arrangement: Arrangement = arrange(undefined, this.size, "", false);
  zoom = false;
  notice = "";
  /** The last text that was copied here. */
  copied = "";
  /** There were no state files, so the rail says how to get help. */
  isFirstRun = false;
  leaving = false;
  /** Pane keys in the order in which they last had the focus. */
  recent: string[] = [];
  /** Open popups, the one in front last. */
  #popups: Popup[] = [];
  #wasEmpty = false;
  /** The room is about to be shared out again, so covered panes keep their sizes. */
  #adding = false;
  #noticedAt = 0;
  #noticeTimer: ReturnType<typeof setTimeout> | undefined;
  #exit = Promise.withResolvers<number>();
  /** The seat that has been told that it has the focus. */
  #attended: Seat | undefined;

  constructor(store: LayoutStore, options: WallOptions) {
    const config = this.config = options.config;
    this.theme = makeTheme(config.colours, !Deno.noColor);
    this.model = new WallModel(store, options, this);
    this.browser = new Catalogue(this.model.backends, config, () => {
      if (this.popup) this.changed();
    });
  }

  /** The exit status, once the wall has closed and the terminal is as it was. */
  get closed(): Promise<number> {
    return this.#exit.promise;
  }

  /** The panes' keys in tree order. */
  get keys(): string[] {
    return leavesOf(this.model.tree).map(keyOf);
  }

  get focused(): Seat | undefined {
    return this.model.seats.get(this.model.focus);
  }

  get focusedTile(): Tile | undefined {
    return this.arrangement.shown.find((tile) => tile.key === this.model.focus);
  }

  tileOf(seat: Seat): Tile | undefined {
    const key = seat.key;
    return this.arrangement.shown.find((tile) => tile.key === key);
  }

  /** The keys for `action`, as people write them. */
  describeChord(action: Action): string {
    const { bindings } = this.config;
    const key = [...bindings.actions].find(([, bound]) => bound === action)?.[0] ??
      "(unbound)";
    return `${describeKey(bindings.prefix)} ${describeKey(key)}`;
  }

  setFocus(key: string): void {
    this.model.focus = key;
    this.arranged();
  }

  /**
   * Zooms on the pane that `add` gives the focus. Nobody sees a new one take its room, so it takes
   * some from the whole row instead of halving one pane. If `add` fails, the zoom is as it was.
   */
  zoomOn<T>(add: () => T): T {
    const { model, keys, zoom } = this;
    const undoZoom = (): void => {
      this.zoom = zoom;
      this.arranged();
    };
    this.zoom = this.#adding = true;
    let added: T;
    try {
      added = add();
    } catch (error) {
      this.#adding = false;
      undoZoom();
      throw error;
    }
    this.#adding = false;
    if (added instanceof Promise) added.catch(undoZoom);
    const key = model.focus;
    if (keys.includes(key)) this.arranged();
    else model.change((tree) => shareRoom(tree, key));
    return added;
  }

  /** The scrollback of `seat`, opened now if it is live and has none. */
  lookBack(seat: Seat | undefined): Scrollback | undefined {
    if (!seat?.attachment?.open) return undefined;
    const back = this.scrollbacks.get(seat) ?? new Scrollback(seat.attachment, {
      size: () => seat.size ?? DEFAULT_SIZE,
      changed: () => this.changed(),
      copy: (text) => this.#copy(text),
      failed: (error) => this.notify(messageOf(error)),
      closed: () => {
        this.scrollbacks.delete(seat);
        this.changed();
      },
    });
    this.scrollbacks.set(seat, back);
    return back;
  }

  get popup(): Popup | undefined {
    return this.#popups.at(-1);
  }

  /** Opens `popup` in front, though never in front of a login's question. */
  openPopup(popup: Popup): void {
    const asking = this.#popups.indexOf(this.questions);
    this.#popups.splice(asking < 0 ? this.#popups.length : asking, 0, popup);
    this.changed();
  }

  closePopup(popup: Popup): void {
    this.#popups = this.#popups.filter((open) => open !== popup);
    popup.closed?.();
    this.changed();
  }

  /** Runs `work`, and shows its failure as a notice. */
  async attempt(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.notify(messageOf(error));
    }
  }

  /** Saves, detaches and puts the terminal back. */
  async quit(status: number): Promise<void> {
    if (this.leaving) return;
    this.leaving = true;
    this.attempt(() => this.model.store.change((tree) => tree, this.model.focus));
    await Promise.all([this.model.close(), this.tty.awaitAnswers()]);
    this.tty.restore();
    await this.model.backends.close();
    this.#exit.resolve(status);
  }

  notify(text: string, ms: number = NOTICE_MS + text.length * NOTICE_MS_PER_CHARACTER): void {
    this.notice = text;
    this.#noticedAt = performance.now();
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => this.dismissNotice(), ms);
    this.changed();
  }

  dismissNotice(): void {
    if (this.notice === "") return;
    this.notice = "";
    this.changed();
  }

  arranged(): void {
    if (this.leaving) return;
    const { tree, focus, seats } = this.model;
    const { tiled, shown, zoomed } = this.arrangement = arrange(tree, this.size, focus, this.zoom);
    this.zoom = zoomed;
    const sized = this.#adding ? shown : [...tiled, ...shown];
    for (const tile of new Map(sized.map((tile) => [tile.key, tile])).values()) {
      const { cols, rows } = bodyOf(tile);
      // The terminal can be resized before the model has started and seated its panes.
      seats.get(tile.key)?.resize({ cols, rows });
    }
    // Later, because showing a pane can change the tree.
    queueMicrotask(() => shown.forEach(({ key }) => seats.get(key)?.show()));
    this.browser.retain((line) => this.model.links.get(line) !== undefined);
    if (!tree && !this.#wasEmpty && !this.popup) this.openPopup(new Picker(this));
    this.#wasEmpty = !tree;
    this.recent = [...this.recent.filter((key) => key !== focus && seats.has(key)), focus];
    this.changed();
  }

  changed(): void {
    for (const back of this.scrollbacks.values()) if (!back.attachment.open) back.close();
    const seat = this.focused;
    if (seat !== this.#attended) {
      this.#attended?.reportFocus(false);
      (this.#attended = seat)?.reportFocus(true);
    }
    seat?.markSeen();
    this.display.redraw();
  }

  alerted(alert: Alert): void {
    this.tty.write(alert.kind === "bell" ? "\x07" : `\x1b]52;c;${alert.base64}\x07`);
  }

  painted(seat: Seat): void {
    this.display.redrawPane(seat);
  }

  input(event: InputEvent): void {
    if (this.leaving) return;
    if (event.kind === "key" || event.kind === "paste") {
      this.pointer.endFlash();
      if (performance.now() - this.#noticedAt > NOTICE_GLANCE_MS) this.dismissNotice();
    }
    if (event.kind === "key") this.keyboard.key(event.key);
    else if (event.kind === "paste") this.keyboard.paste(event.text, event.first, event.last);
    else if (event.kind === "answer") this.#learn(event.text);
    else {
      this.keyboard.flush();
      if (event.kind === "mouse") this.pointer.handle(event.mouse);
      else this.focused?.reportFocus(event.focused);
    }
  }

  typed(character: Uint8Array): boolean {
    return !this.leaving && this.notice === "" && this.keyboard.passStraight(character);
  }

  inputDone(): void {
    this.keyboard.flush();
  }

  resized(): void {
    if (this.leaving) return;
    this.size = this.tty.size;
    this.display.reset();
    this.arranged();
  }

  hungUp(status: number): void {
    this.quit(status);
  }

  #copy(text: string): void {
    if (text === "") return;
    this.alerted({ kind: "clipboard", base64: toBytes(this.copied = text).toBase64() });
  }

  #learn(answer: string): void {
    const before = this.abilities;
    this.abilities = learn(before, answer);
    if (this.abilities.colours !== before.colours) this.model.setColours(this.abilities.colours);
    if (this.abilities.support.depth !== before.support.depth) this.display.reset();
  }
}
