/** What one page is sent of its viewer: the scene, the screens in it, and pages of history. */

import { ByteWriter } from "../term/bytes.ts";
import { packRows } from "../term/history/row_codec.ts";
import { type Mirror, ScreenSender } from "../term/sync/screen_sync.ts";
import type { Pane } from "../wall/panes/pane.ts";
import { sceneOf } from "../wall/viewer/scene.ts";
import type { Viewer } from "../wall/viewer/viewer.ts";
import { SLOW_TRIP_MS } from "../wall/widgets/prediction/predictions.ts";
import { trusted } from "../wall/widgets/prediction/predictor.ts";
import type { Scrollback } from "../wall/widgets/scrollback/scrollback.ts";
import { CLIENT_NOTES } from "../wire/protocol.ts";
import { Acknowledgements } from "./acknowledgements.ts";
import { HISTORY_PAGE_ROWS, PREVIEW_HISTORY_ROWS, PREVIEW_ID } from "./frames.ts";
import { sceneForGuest } from "./guests.ts";
import type { Bookmark, HistoryView, HubMessage } from "./messages.ts";
import { Paced } from "./paced.ts";

/** A popup's rows that are sent at a time, around the highlighted one. */
const LISTED_ROWS = 200;

interface ScreenFeed {
  source: Mirror;
  paced: Paced;
}

let lastSerial = 0;
const SERIALS = new WeakMap<Scrollback, number>();

function serialOf(back: Scrollback): number {
  return SERIALS.getOrInsertComputed(back, () => ++lastSerial);
}

function historyOf(back: Scrollback): HistoryView {
  const { length, size, cursor, scrolled } = back.pages.shape;
  return {
    serial: serialOf(back),
    ...{ length, size, cursor, scrolled },
    top: back.top === back.followed ? undefined : back.top,
    caret: back.transient ? undefined : back.cursor,
    highlights: back.highlights(),
    status: back.search?.status() ?? "",
    takesText: back.search?.typing ?? false,
  };
}

function bookmarkOf({ focused: pane, memory, popup, line, wall }: Viewer): Bookmark | undefined {
  const isCovered = popup !== undefined || line.isHeld(wall.clock.now());
  return pane && { ...memory, pane: pane.key, session: pane.sessionKey, isCovered };
}

/** It sends only what the page keeps up with, so a stalled one costs nothing. */
export class PageFeed {
  readonly #scene = new Paced(() => this.#sendScene());
  #focused: Pane | undefined;
  /** The screens that the page has been told of, by pane id. */
  #screens = new Map<number, ScreenFeed>();

  readonly #acknowledgements = new Acknowledgements();

  /** With `mayShow`, it is a guest's, and is asked before each scene. */
  constructor(
    readonly mayShow: (() => boolean) | undefined,
    readonly viewer: () => Viewer,
    readonly send: (message: HubMessage | Uint8Array) => void,
  ) {}

  redraw(): void {
    this.#scene.update();
  }

  painted(pane: Pane): void {
    this.#screens.get(pane.id)?.paced.update();
  }

  /** Runs `handle`, which takes the page's input up to its count `typed`, and notes where that went. */
  follow(typed: number | undefined, handle: () => void): void {
    const pane = this.viewer().focused, outbox = pane?.outbox, before = outbox?.sent;
    handle();
    if (typed === undefined) return;
    const sent = outbox && outbox.sent !== before ? { outbox, offset: outbox.sent } : undefined;
    this.#acknowledgements.add({ typed, sent });
    if (!sent && pane) this.#screens.get(pane.id)?.paced.update();
  }

  taken(id: number | undefined): void {
    (id === undefined ? this.#scene : this.#screens.get(id)?.paced)?.taken();
  }

  async sendRows(id: number, page: number): Promise<void> {
    const [, back] = this.viewer().scrollbacks.entries().find(([pane]) => pane.id === id) ?? [];
    if (!back?.pages || !this.#screens.has(id)) return;
    const from = page * HISTORY_PAGE_ROWS,
      to = Math.min(from + HISTORY_PAGE_ROWS, back.pages.shape.length);
    const packed = packRows(await Array.fromAsync(back.attachment.stream(from, to)))
      .toBase64();
    this.send({ kind: "rows", pane: id, serial: serialOf(back), page, packed });
  }

  async sendEarlier(): Promise<void> {
    const { attachment, runKey: preview = "" } = this.viewer().popup?.preview ?? {};
    if (!attachment) return;
    const { length, size } = await attachment.rows(0, 0, "all"), to = length - size.rows;
    const rows = await Array.fromAsync(
      attachment.stream(Math.max(0, to - PREVIEW_HISTORY_ROWS), to),
    );
    attachment.tell(CLIENT_NOTES.thaw, {});
    this.send({ kind: "earlier", preview, cols: size.cols, packed: packRows(rows).toBase64() });
  }

  #sendScene(): void {
    if (this.mayShow?.() === false) return;
    const viewer = this.viewer(),
      whole = sceneOf(viewer),
      scene = this.mayShow ? sceneForGuest(whole) : whole,
      { popup } = scene;
    let listed: { from: number; total: number } | undefined;
    if (popup?.kind === "list") {
      const from = Math.max(
        0,
        Math.floor(2 * popup.selected / LISTED_ROWS - 0.5) * LISTED_ROWS / 2,
      );
      const rows = popup.rows.slice(from, from + LISTED_ROWS).map(({ label, notes, flag }) => ({
        label,
        notes,
        flag,
      }));
      listed = { from, total: popup.rows.length };
      scene.popup = { ...popup, rows };
    }
    const panes = viewer.arrangement.layers.map(({ pane }) => pane);
    const histories = Object.fromEntries(panes.flatMap((pane) => {
      const back = viewer.scrollbacks.get(pane);
      return back?.pages ? [[pane.id, historyOf(back)]] : [];
    }));
    const refusal = this.mayShow ? [] : viewer.workspace.describeRefusal();
    this.send({
      kind: "scene",
      scene,
      listed,
      histories,
      bookmark: this.mayShow ? undefined : bookmarkOf(viewer),
      lineTarget: viewer.canAnswer ? viewer.lineTarget : undefined,
      preview: viewer.popup?.preview?.runKey,
      surprises: viewer.line.surprises,
      refusal,
    });

    const sources = new Map(panes.map(({ id, mirror }) => [id, mirror]));
    const preview = viewer.popup?.preview?.attachment?.mirror;
    if (preview) sources.set(PREVIEW_ID, preview);
    this.#screens = new Map(
      sources.entries().map(([id, source]) => [id, this.#feedOf(id, source)]),
    );
    // A pane that has just got the focus needs its first receipt.
    if (this.#focused !== (this.#focused = viewer.focused)) {
      this.#screens.get(viewer.focused?.id ?? -1)?.paced.update();
    }
    this.#screens.get(PREVIEW_ID)?.paced.update();
  }

  #sendReceipt(pane: Pane): void {
    const { outbox, attachment, owner: { config: { predict } } } = pane;
    if (predict === "off" || !this.viewer().canAnswer) return;
    const own = outbox?.receipt && trusted(pane.shownReceipt, predict);
    const receipt = outbox && own && attachment?.open
      ? this.#acknowledgements.translate(outbox, own)
      : undefined;
    const isWantedFromMs = predict === "always"
      ? 0
      : SLOW_TRIP_MS - (attachment?.connection.roundTripMs ?? 0);
    this.send({ kind: "receipt", pane: pane.id, receipt, isWantedFromMs });
  }

  #feedOf(id: number, source: Mirror): ScreenFeed {
    const known = this.#screens.get(id);
    if (known?.source === source) return known;
    const sender = new ScreenSender();
    const paced: Paced = new Paced(() => {
      if (this.#screens.get(id)?.paced !== paced || source.cols === 0) return paced.taken();
      const out = new ByteWriter();
      out.i32(id);
      const { focused } = this.viewer();
      if (focused?.mirror === source) this.#sendReceipt(focused);
      sender.write(source, out);
      this.send(out.view());
      if (sender.unfinished) paced.update();
    });
    paced.update();
    return { source, paced };
  }
}
