/** What the terminal wall and the browser wall share: the tree, a seat per pane, a link per host. */

import { Backends } from "../backends/backends.ts";
import { another, leafOf } from "../backends/descriptors.ts";
import { prefersBackend } from "../backends/offers.ts";
import type { Descriptor } from "../state/backend_store.ts";
import type { Config } from "../state/config.ts";
import { type Host, isLocalDaemon } from "../state/host.ts";
import { checkRoom, type Edit, type LayoutStore } from "../state/layout_store.ts";
import { type Layout, parseBackendLeaf } from "../state/layout_text.ts";
import {
  addPane,
  contains,
  type Direction,
  keyOf,
  type Leaf,
  leavesOf,
  removePane,
  replacePane,
  type Tree,
  withdrawPane,
} from "../state/tree.ts";
import { delay } from "../system/clock.ts";
import { messageOf } from "../system/errors.ts";
import { dial } from "../wire/dial.ts";
import type { Dialler, Link, LinkOwner, Logins } from "../wire/link.ts";
import { CLIENT_NOTES } from "../wire/protocol.ts";
import { birth } from "./creation.ts";
import { isEnclosing } from "./enclosing.ts";
import { Links } from "./links.ts";
import { BackendSeat } from "./panes/backend_pane.ts";
import type { Alert, Seat, SeatOwner } from "./panes/pane.ts";
import { type SessionIdentity, SessionSeat } from "./panes/session_pane.ts";

/** How often the files are checked for outside edits. */
const FOLLOW_MS = 500;
/** How long leaving waits for the detach frames to be written. */
const GOODBYE_MS = 300;

/** What a wall hears from its model. */
export interface WallEvents {
  /** The tree or the set of seats has changed. */
  arranged(): void;
  /** A seat's state or label, or a host's answer, has changed. */
  changed(): void;
  painted(seat: Seat): void;
  alerted(alert: Alert): void;
  notify(text: string): void;
}

export interface WallOptions {
  config: Config;
  logins: Logins;
  /** Set no session's size until someone types in it. */
  passive: boolean;
  enclosing?: SessionIdentity;
}

/** Keeps seats and links in step with the layout and hosts files. */
export class WallModel implements LinkOwner, SeatOwner {
  readonly seats = new Map<string, Seat>();
  readonly links: Links = new Links(this);
  readonly backends: Backends;
  readonly dial: Dialler = (host, { start, prompt }, signal) => {
    const { logins } = this.options, prompting = prompt ? logins.promptingFor(host) : "never";
    return dial(host, { start, signal, prompting, forwardAgent: logins.forwardsAgent(host) });
  };
  readonly passive: boolean;
  /** The key of the focused pane, which is saved with each change. */
  focus: string;
  colours: Record<string, string> | undefined;
  /** The layout that each pane was added to, if this wall added it. */
  readonly #origins = new WeakMap<Seat, Layout>();
  /** The panes in tree order, as last seated. */
  #keys: string[] = [];
  #reportedStore = false;
  #follower: ReturnType<typeof setInterval> | undefined;

  constructor(
    readonly store: LayoutStore,
    readonly options: WallOptions,
    readonly events: WallEvents,
  ) {
    this.passive = options.passive;
    this.backends = new Backends(store.folder, options.logins, {
      has: (key) => this.seats.has(key),
      remove: (key) => this.seats.has(key) && this.leave(this.seats.get(key)!),
    });
    this.focus = store.layout.focus;
    store.onNotice = (text) => events.notify(text);
  }

  get tree(): Tree {
    return this.store.layout.tree;
  }

  get isStarted(): boolean {
    return this.#follower !== undefined;
  }

  /** Seats the layout and starts the polls. */
  start(): void {
    this.#sync();
    for (const link of this.links.all) {
      // After a reboot, this makes the local panes `gone`, which takes Enter, not `unreachable`.
      if (isLocalDaemon(link.host) && this.hasPanes(link)) {
        link.open({ start: true }).catch(() => {});
      }
    }
    this.#follower = setInterval(() => this.refresh(), FOLLOW_MS);
  }

  /** Takes in outside edits of the files. */
  refresh(): void {
    if (this.store.refresh()) this.#sync();
  }

  /** The link to `host`, which lasts for as long as a pane or the hosts file names it. */
  linkTo(host: Host): Link {
    return this.links.to(host);
  }

  /** Edits and saves the tree, moving the focus if asked. Throws, changing nothing, if it is full. */
  change(edit: Edit, focus: string = this.focus): void {
    this.store.change(edit, focus);
    this.focus = focus;
    this.#sync();
  }

  /** Adds a pane next to the pane `anchor`, unless the wall has it, and focuses it. */
  add(leaf: Leaf, anchor: string, direction: Direction): Seat {
    const key = keyOf(leaf), origin = this.store.layout;
    this.change((tree) => addPane(tree, leaf, anchor, direction), key);
    const seat = this.seats.get(key)!;
    if (!contains(origin.tree, key)) this.#origins.set(seat, origin);
    return seat;
  }

  /** Adds the pane of a backend's `descriptor`, which is saved first. */
  addBackend(descriptor: Descriptor, anchor: string, direction: Direction): BackendSeat {
    const leaf = leafOf(descriptor);
    checkRoom(addPane(this.tree, leaf, anchor, direction));
    this.backends.store.put(descriptor);
    return this.add(leaf, anchor, direction) as BackendSeat;
  }

  /** Adds a pane next to `seat`, on a new session of the same host and kind, in the same folder. */
  async split(seat: Seat, direction: Direction): Promise<Seat> {
    if (!(seat instanceof BackendSeat && seat.descriptor)) {
      const creation = { cwdOf: seat.leaf.session };
      return await birth(this, this.linkTo(seat.host), seat.key, direction, creation);
    }
    const born = this.addBackend(another(seat.descriptor), seat.key, direction);
    born.beside = seat.session;
    return born;
  }

  /** Removes a host's line, its poll and its panes. Its sessions run on. */
  forget(line: string): void {
    this.store.forget(line);
    this.#sync();
  }

  /** Passes the real terminal's colours on to every session, now and later. */
  setColours(colours: Record<string, string>): void {
    this.colours = colours;
    for (const seat of this.seats.values()) {
      seat.attachment?.tell(CLIENT_NOTES.colours, { colours });
    }
  }

  /** Saves nothing more in this run, and says why. */
  stopSaving(reason: string): void {
    this.store.savingOff ??= reason;
    this.events.notify(`layout not saved: ${reason}`);
  }

  /** Whether `name` on `link` is the session that this process runs inside. */
  isEnclosing(link: Link, name: string): boolean {
    const status = link.status;
    return status.kind === "answered" &&
      isEnclosing(this.options.enclosing, status.instance, link.sessions, name);
  }

  /** Detaches every pane, for good. */
  async close(): Promise<void> {
    clearInterval(this.#follower);
    for (const seat of this.seats.values()) seat.close();
    this.seats.clear();
    await Promise.race([this.links.close(), delay(GOODBYE_MS)]);
  }

  hasPanes(link: Link): boolean {
    return this.seats.values().some((seat) => seat instanceof SessionSeat && seat.link === link);
  }

  heard(link: Link, changed: boolean): void {
    for (const seat of [...this.seats.values()]) {
      if (!(seat instanceof SessionSeat) || seat.link !== link || !this.seats.has(seat.key)) {
        continue;
      }
      if (this.isEnclosing(link, seat.leaf.session)) {
        this.stopSaving(`this mux runs inside ${seat.name}`);
        this.leave(seat);
      } else seat.hear();
    }
    if (changed) this.events.changed();
  }

  changed(): void {
    this.events.changed();
  }

  painted(seat: Seat): void {
    this.events.painted(seat);
  }

  notify(text: string): void {
    this.events.notify(text);
  }

  alerted(alert: Alert): void {
    this.events.alerted(alert);
  }

  /** Changes a pane's leaf, keeping its seat and its attachment. */
  renamed(seat: Seat, session: string, isReused = false): void {
    const old = seat.key, leaf = { host: seat.leaf.host, session };
    if (this.seats.get(old) !== seat) return;
    if (!this.seats.has(keyOf(leaf))) {
      this.seats.delete(old);
      seat.leaf = leaf;
      this.seats.set(seat.key, seat);
    }
    this.change(
      // If another wall has followed first, the old leaf is the second session's pane by now.
      (tree) => isReused && contains(tree, keyOf(leaf)) ? tree : replacePane(tree, old, leaf),
      this.focus === old ? keyOf(leaf) : undefined,
    );
  }

  /** Removes a pane. It detaches and ends nothing. One that this wall added gives back what it took. */
  leave(seat: Seat): void {
    const key = seat.key, origin = this.#origins.get(seat);
    if (this.seats.get(key) !== seat) return;
    const keys = leavesOf(this.tree).map(keyOf), index = keys.indexOf(key);
    const heir = this.focus === key ? keys[index - 1] ?? keys[index + 1] ?? "" : this.focus;
    const restoresFocus = origin && this.store.layout.focus === key && keys.includes(origin.focus);
    const edit: Edit = (tree) =>
      origin ? withdrawPane(tree, key, origin.tree) : removePane(tree, key);
    try {
      this.store.change(edit, restoresFocus ? origin.focus : heir);
      this.focus = heir;
      this.#sync();
    } catch (error) {
      this.notify(messageOf(error));
    }
  }

  #sync(): void {
    const leaves = new Map(leavesOf(this.tree).map((leaf) => [keyOf(leaf), leaf]));
    const keys = [...leaves.keys()], successor = keys[this.#keys.indexOf(this.focus)];
    if (!leaves.has(this.focus)) {
      // A new leaf in the focused pane's place is that pane, renamed by another wall.
      this.focus = successor && !this.#keys.includes(successor) ? successor : keys[0] ?? "";
    }
    this.#keys = keys;
    for (const [key, seat] of this.seats) {
      if (leaves.has(key)) continue;
      seat.close();
      this.seats.delete(key);
    }
    const { hosts } = this.store;
    this.links.keep([...hosts.map(({ line }) => line), ...leaves.values().map(({ host }) => host)]);
    const newcomers = new Set<Link>();
    for (const [key, { host, session }] of leaves) {
      if (this.seats.has(key)) continue;
      const link = this.links.get(host)!;
      if (parseBackendLeaf(session)) {
        this.seats.set(key, new BackendSeat({ host, session }, link.host, this, this.backends));
      } else {
        this.seats.set(key, new SessionSeat({ host, session }, link, this));
        newcomers.add(link);
      }
    }
    this.#startLinks();
    this.events.arranged();
    for (const link of newcomers) {
      if (link.status.kind === "silent") queueMicrotask(() => this.heard(link, false));
      else link.poll();
    }
  }

  /** A host that is used for its backends is not dialled until there is something of it to show. */
  #startLinks(): void {
    let saved: Descriptor[] | undefined;
    this.links.start((link) => {
      const { host } = link;
      const isInUse = (saved ??= this.#descriptors()).some((one) => one.host === host.line);
      return this.hasPanes(link) || !(isInUse || prefersBackend(this.options.config, host));
    });
  }

  /** None if their file is bad, which is reported once. */
  #descriptors(): Descriptor[] {
    try {
      return this.backends.store.descriptors();
    } catch (error) {
      if (!this.#reportedStore) this.notify(messageOf(error));
      this.#reportedStore = true;
      return [];
    }
  }
}
