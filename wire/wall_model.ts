/** What the terminal wall and the browser wall share: the tree, a seat per pane, a link per host. */

import type { Config } from "../state/config.ts";
import { codeOf, messageOf } from "../state/errors.ts";
import { type Host, isLocalDaemon, parseHost } from "../state/host.ts";
import { checkRoom, type Edit, type LayoutStore } from "../state/layout_store.ts";
import { parseBackendLeaf } from "../state/layout_text.ts";
import {
  addPane,
  type Direction,
  keyOf,
  type Leaf,
  leavesOf,
  removePanes,
  replacePane,
  type Tree,
} from "../state/tree.ts";
import type { Descriptor } from "../state/workspaces.ts";
import { BackendSeat } from "./backends/backend_seat.ts";
import { Backends } from "./backends/backends.ts";
import { another, leafOf } from "./backends/descriptors.ts";
import { prefersBackend } from "./backends/offers.ts";
import { dial } from "./dial.ts";
import { isEnclosing } from "./enclosing.ts";
import { type Dialler, Link, type LinkOwner, type Logins } from "./link.ts";
import { CLIENT_NOTES, type Creation } from "./protocol.ts";
import type { Alert, Seat, SeatOwner } from "./seat.ts";
import { type SessionIdentity, SessionSeat } from "./session_seat.ts";

/** How often the files are checked for outside edits. */
const FOLLOW_MS = 500;
/** Starting a process takes milliseconds: remote hosts wait for the first paint, and for each other. */
const FIRST_DIAL_MS = 20;
/** Names tried when others keep taking the one that looked free. */
const NAMING_ATTEMPTS = 8;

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
  /** In the hosts file's order. */
  links = new Map<string, Link>();
  readonly backends: Backends;
  readonly dial: Dialler = (host, { start, prompt }, signal) => {
    const { logins } = this.options, prompting = prompt ? logins.promptingFor(host) : "never";
    return dial(host, { start, signal, prompting, forwardAgent: logins.forwardsAgent(host) });
  };
  readonly passive: boolean;
  /** The key of the focused pane, which is saved with each change. */
  focus: string;
  colours: Record<string, string> | undefined;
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
    for (const link of this.links.values()) {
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
    const link = this.links.get(host.line) ?? new Link(host, this);
    this.links.set(host.line, link);
    return link;
  }

  /** Edits and saves the tree, moving the focus if asked. Throws, changing nothing, if it is full. */
  change(edit: Edit, focus: string = this.focus): void {
    this.store.change(edit, focus);
    this.focus = focus;
    this.#sync();
  }

  /** Adds a pane next to the pane `anchor`, unless the wall has it, and focuses it. */
  add(leaf: Leaf, anchor: string, direction: Direction): Seat {
    this.change((tree) => addPane(tree, leaf, anchor, direction), keyOf(leaf));
    return this.seats.get(keyOf(leaf))!;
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
      return await this.birth(this.linkTo(seat.host), seat.key, direction, {
        cwdOf: seat.leaf.session,
      });
    }
    const born = this.addBackend(another(seat.descriptor), seat.key, direction);
    born.beside = seat.session;
    return born;
  }

  /** Adds a pane on a new session of `link`'s host. The pane is saved first, so no session is unnamed. */
  async birth(
    link: Link,
    anchor: string,
    direction: Direction,
    creation: Omit<Creation, "size"> = {},
  ): Promise<Seat> {
    const taken = new Set(link.sessions.map((session) => session.name));
    // Called under the lock, so that two walls never save the same name for different panes.
    const nextLeaf = (): Leaf => {
      this.refresh();
      const leaf = (number: number): Leaf => ({ host: link.host.line, session: `${number}` });
      let number = 0;
      while (taken.has(`${number}`) || this.seats.has(keyOf(leaf(number)))) number++;
      taken.add(`${number}`);
      return leaf(number);
    };
    let seat = this.store.exclusively(() => this.add(nextLeaf(), anchor, direction)) as SessionSeat;
    for (let attempt = 1;; attempt++) {
      try {
        await seat.create(creation);
        return seat;
      } catch (error) {
        if (codeOf(error) !== "exists" || attempt === NAMING_ATTEMPTS) {
          // A session may have been made just before a connection broke; its pane has to stay.
          if (codeOf(error) !== "lost") this.leave(seat);
          throw error;
        }
        for (const session of link.sessions) taken.add(session.name);
        seat = this.store.exclusively(() => {
          const old = seat.key, leaf = nextLeaf();
          this.change(
            (tree) => replacePane(tree, old, leaf),
            this.focus === old ? keyOf(leaf) : undefined,
          );
          return this.seats.get(keyOf(leaf)) as SessionSeat;
        });
      }
    }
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
    await Promise.all([...this.links.values()].map((link) => link.close()));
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
  renamed(seat: Seat, session: string): void {
    const old = seat.key, leaf = { host: seat.leaf.host, session };
    if (!this.seats.has(keyOf(leaf))) {
      this.seats.delete(old);
      seat.leaf = leaf;
      this.seats.set(seat.key, seat);
    }
    this.change(
      (tree) => replacePane(tree, old, leaf),
      this.focus === old ? keyOf(leaf) : undefined,
    );
  }

  /** Removes a pane. It detaches and ends nothing. */
  leave(seat: Seat): void {
    const key = seat.key;
    if (this.seats.get(key) !== seat) return;
    const keys = leavesOf(this.tree).map(keyOf), index = keys.indexOf(key);
    const heir = this.focus === key ? keys[index - 1] ?? keys[index + 1] ?? "" : this.focus;
    try {
      this.change((tree) => removePanes(tree, (leaf) => keyOf(leaf) === key), heir);
    } catch (error) {
      this.notify(messageOf(error));
    }
  }

  #sync(): void {
    const leaves = new Map(leavesOf(this.tree).map((leaf) => [keyOf(leaf), leaf]));
    for (const [key, seat] of this.seats) {
      if (leaves.has(key)) continue;
      seat.close();
      this.seats.delete(key);
    }
    this.#syncLinks([...leaves.values()]);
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
    if (!leaves.has(this.focus)) this.focus = leaves.keys().next().value ?? "";
    this.events.arranged();
    for (const link of newcomers) {
      if (link.status.kind === "silent") queueMicrotask(() => this.heard(link, false));
      else link.poll();
    }
  }

  #syncLinks(leaves: Leaf[]): void {
    const old = this.links;
    this.links = new Map();
    for (
      const line of [
        ...this.store.hosts.map((host) => host.line),
        ...leaves.map((l) => l.host),
      ]
    ) {
      if (this.links.has(line)) continue;
      this.links.set(line, old.get(line) ?? new Link(parseHost(line), this));
    }
    for (const [line, link] of old) if (!this.links.has(line)) link.close();
  }

  /** A host that is used for its backends is not dialled until there is something of it to show. */
  #startLinks(): void {
    const waiting = [...this.links.values()].filter((link) => !link.started);
    if (waiting.length === 0) return;
    let inUse: string[] = [], wait = 0;
    try {
      inUse = this.backends.store.descriptors().map(({ host }) => host);
    } catch (error) {
      if (!this.#reportedStore) this.notify(messageOf(error));
      this.#reportedStore = true;
    }
    for (const link of waiting) {
      const { host } = link;
      const isForBackends = inUse.includes(host.line) || prefersBackend(this.options.config, host);
      if (isForBackends && !this.hasPanes(link)) continue;
      link.start(host.kind === "sock" ? 0 : wait += FIRST_DIAL_MS);
    }
  }
}
