/** The wall behind `mux web`: its pages, and what its routes tell scripts. */

import type { Spot } from "../state/layout/edits.ts";
import { flatten, type Rect } from "../state/layout/geometry.ts";
import { tabOrNew } from "../state/layout/placement.ts";
import { writeShares } from "../state/shares.ts";
import { messageOf, MuxError } from "../system/errors.ts";
import type { SessionState } from "../term/screen/terminal_state.ts";
import { createLike } from "../wall/model/creation.ts";
import type { Tab, Wall } from "../wall/model/wall.ts";
import type { Card, Pane } from "../wall/panes/pane.ts";
import type { PaneState } from "../wall/panes/status.ts";
import type { Viewer } from "../wall/viewer/viewer.ts";
import { ImageCache, type PictureSource } from "../wall/widgets/pictures/image_cache.ts";
import type { Mark } from "../wire/protocol.ts";
import { type Grant, Grants } from "./grants.ts";
import { cardForGuest } from "./guests.ts";

/** Far more than anyone opens. */
export const MAX_PAGES = 64;

/** Each tab is laid out on this many cells each way, so that rounding is far below a pixel. */
const GRID = 100_000;
/** For this long after a `+` on a pane, another is taken for the same click. */
const DUPLICATE_MS = 1000;

/** One pane, as `GET /tiles` lists it. */
export interface ListedPane {
  id: number;
  /** `HOST#SESSION`, as on a rail. */
  label: string;
  /** Its line of the hosts file. */
  host: string;
  session: string;
  tab: string;
  workspace: string;
  state: PaneState;
  title: string;
  /** What its session is doing, and the message of that. */
  activity: SessionState;
  message: string;
  mark?: Mark;
  card?: Card;
  /** In hundredths of its tab. */
  place: Rect;
}

/** One for each `mux web`. */
export class Hub {
  /** The open sockets. */
  readonly pages = new Set<{ grant: Grant }>();
  /** By the ids that their pages have chosen. They outlast a socket. */
  readonly viewers = new Map<string, { grant: Grant; viewer: Viewer }>();
  readonly #busyUntil = new WeakMap<Pane, number>();

  readonly grants: Grants;
  readonly imageCache: ImageCache = new ImageCache();

  /** `remembers`: its address outlives it. */
  constructor(readonly wall: Wall, readonly readOnly: boolean, readonly remembers = false) {
    this.grants = new Grants(wall, () => this.announceShares());
  }

  /** Tells every wall of this state folder which tabs guests can see, and how many do. */
  async announceShares(): Promise<void> {
    const { wall } = this, guests = [...this.pages].map(({ grant }) => grant.tab);
    const counts = this.grants.sharedTabs.map((tab) =>
      [tab.id, guests.filter((one) => one === tab).length] as const
    );
    await writeShares(wall.store.folder, new Map(counts)).catch((error) =>
      wall.notify(messageOf(error))
    );
    wall.readShares();
  }

  /** The pane `id`, or the preview of the page `id`, if `grant` allows a sight of it. */
  sourceFor(grant: Grant, id: string): PictureSource | undefined {
    const page = this.viewers.get(id);
    if (page?.grant === grant) return page.viewer.popup?.preview;
    return (grant.tab?.panes ?? this.wall.panesAndFloats).find((pane) => `${pane.id}` === id);
  }

  /** The panes of every tab, in order; for a guest, those of its tab. */
  listPanes(shared?: Tab): ListedPane[] {
    const share = (cells: number): number => 100 * cells / GRID;
    return (shared ? [shared] : this.wall.tabs).flatMap(({ name: tab, tree, panes, workspace }) =>
      flatten(tree, { x: 0, y: 0, cols: GRID, rows: GRID }).map(({ x, y, cols, rows }, index) => {
        const { id, label, name: session, host, state, title, attention, card } = panes[index];
        const { state: activity = "idle", message = "", mark } = attention;
        const place = { x: share(x), y: share(y), cols: share(cols), rows: share(rows) };
        return {
          id,
          label,
          host: host.line,
          session,
          tab,
          workspace: shared ? "" : this.wall.workspaces.labelOf(workspace),
          state,
          title,
          activity,
          message,
          mark,
          card: shared && card ? cardForGuest({ state }) : card,
          place,
        };
      })
    );
  }

  /** A new session beside pane `id`. Returns the new pane's id. */
  async addBeside(id: number): Promise<number> {
    await this.wall.workspaces.saved();
    const { wall } = this, pane = this.#checkAddition(id);
    const spot: Spot = {
      tab: tabOrNew(wall.tabWithId(pane.tabId)),
      anchor: pane.key,
      direction: "beside",
    };
    this.#busyUntil.set(pane, Infinity);
    try {
      const added = await createLike(wall, pane, { add: (node) => wall.add(node, spot) });
      this.#busyUntil.set(pane, wall.clock.now() + DUPLICATE_MS);
      added.wake();
      return added.id;
    } catch (error) {
      this.#busyUntil.delete(pane);
      throw error;
    }
  }

  #checkAddition(id: number): Pane {
    const { store, workspaces, clock } = this.wall;
    workspaces.refresh();
    if (store.refusal) {
      throw new MuxError(store.describeRefusal().join(" - "), { code: "BadLayout" });
    }
    const pane = this.wall.panes.find((pane) => pane.id === id);
    if (!pane) throw new MuxError("no such pane", { code: "not found" });
    if (clock.now() < (this.#busyUntil.get(pane) ?? 0)) {
      throw new MuxError("a pane has just been added there", { code: "duplicate" });
    }
    return pane;
  }
}
