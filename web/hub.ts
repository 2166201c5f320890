/** The browser wall: the shared model, an id for each pane, and the tabs that watch. */

import type { Config } from "../state/config.ts";
import { flatten } from "../state/geometry.ts";
import { hostLabel } from "../state/host.ts";
import type { LayoutStore } from "../state/layout_store.ts";
import { MuxError } from "../system/errors.ts";
import type { Alert, Seat } from "../wall/panes/pane.ts";
import { type WallEvents, WallModel } from "../wall/wall.ts";
import { POLL_MS, UNATTENDED } from "../wire/link.ts";
import type { Tile } from "./messages.ts";

/** The tree is laid out on this many cells each way, so that rounding is far below a pixel. */
const GRID = 100_000;

/** Someone who watches the wall. */
export interface Watcher {
  wallChanged(): void;
  painted(seat: Seat): void;
  alerted(alert: Alert): void;
  notify(text: string): void;
}

/** One for each `mux web`. */
export class Hub implements WallEvents {
  readonly model: WallModel;
  readonly watchers = new Set<Watcher>();
  /** Who last typed in each pane, and so sets its size. */
  readonly typists = new WeakMap<Seat, Watcher>();
  readonly #ids = new WeakMap<Seat, number>();
  readonly #seats = new Map<number, Seat>();
  #lastId = 0;
  /** Until when another `+` on a pane is taken for the same click. */
  readonly #busyUntil = new WeakMap<Seat, number>();

  constructor(
    readonly store: LayoutStore,
    readonly config: Config,
    readonly readOnly: boolean,
    readonly report: (notice: string) => void,
  ) {
    this.model = new WallModel(store, { config, logins: UNATTENDED, passive: true }, this);
  }

  /** 0 for a seat that is not on the wall. */
  idOf(seat: Seat | undefined): number {
    return (seat && this.#ids.get(seat)) ?? 0;
  }

  seatWith(id: number): Seat | undefined {
    return this.#seats.get(id);
  }

  /** The panes in tree order. */
  tiles(): Tile[] {
    const share = (cells: number): number => 100 * cells / GRID;
    return flatten(this.model.tree, { x: 0, y: 0, cols: GRID, rows: GRID }).map((tile) => {
      const seat = this.model.seats.get(tile.key)!;
      const { name: session, host, state, title, mark, card } = seat;
      return {
        id: this.idOf(seat),
        label: `${hostLabel(host)}#${session}`,
        host: host.line,
        session,
        state,
        title,
        mark,
        card,
        place: {
          x: share(tile.x),
          y: share(tile.y),
          cols: share(tile.cols),
          rows: share(tile.rows),
        },
      };
    });
  }

  /** The page's `+`: a new session beside pane `id`. Returns the new pane's id. */
  async addBeside(id: number): Promise<number> {
    // `split` saves the leaf before its first wait, and dials only after that.
    const [seat, birth] = this.store.exclusively(() => {
      const seat = this.#checkAddition(id);
      return [seat, this.model.split(seat, "beside")] as const;
    });
    this.#busyUntil.set(seat, Infinity);
    try {
      const born = await birth;
      this.#busyUntil.set(seat, performance.now() + POLL_MS);
      born.show();
      return this.idOf(born);
    } catch (error) {
      this.#busyUntil.delete(seat);
      throw error;
    }
  }

  arranged(): void {
    const seats = [...this.model.seats.values()];
    this.#seats.clear();
    for (const seat of seats) {
      this.#seats.set(this.#ids.getOrInsertComputed(seat, () => ++this.#lastId), seat);
    }
    this.changed();
  }

  changed(): void {
    for (const watcher of this.watchers) watcher.wallChanged();
  }

  painted(seat: Seat): void {
    seat.mirror.settle();
    for (const watcher of this.watchers) watcher.painted(seat);
  }

  alerted(alert: Alert): void {
    for (const watcher of this.watchers) watcher.alerted(alert);
  }

  notify(text: string): void {
    this.report(text);
    for (const watcher of this.watchers) watcher.notify(text);
  }

  #checkAddition(id: number): Seat {
    this.model.refresh();
    if (this.store.refusal) {
      throw new MuxError(this.store.describeRefusal().join(" - "), { code: "BadLayout" });
    }
    const seat = this.seatWith(id);
    if (!seat) throw new MuxError("no such pane", { code: "not found" });
    if (performance.now() < (this.#busyUntil.get(seat) ?? 0)) {
      throw new MuxError("a pane has just been added there", { code: "duplicate" });
    }
    return seat;
  }
}
