/** The model that all viewers of one process share: tabs of panes, kept in step with the layout and the hosts' lists. */

import { Backends } from "../../backends/backends.ts";
import { Catalogue } from "../../backends/catalogue.ts";
import { prefersBackend } from "../../backends/offers.ts";
import type { Descriptor } from "../../state/backend_store.ts";
import type { Config } from "../../state/config.ts";
import { type Host, isLocalDaemon } from "../../state/host.ts";
import type { HostNames } from "../../state/host_names.ts";
import { type Binding, type Edit, type Spot, tabAt } from "../../state/layout/edits.ts";
import { hostsIn, leavesAndFloats, type TabLayout } from "../../state/layout/layout.ts";
import type { ChangeOptions, LayoutStore } from "../../state/layout/store.ts";
import { parseBackendLeaf } from "../../state/layout/text.ts";
import {
  type Leaf,
  leafName,
  leavesOf,
  type PaneNode,
  paneShowing,
  sessionKey,
  type Tree,
} from "../../state/layout/tree.ts";
import { readShares } from "../../state/shares.ts";
import { type Clock, Timer, waitAtMost } from "../../system/clock.ts";
import { messageOf } from "../../system/errors.ts";
import type { Link } from "../../wire/link.ts";
import {
  CLIENT_NOTES,
  type EventBody,
  type SessionEvent,
  type SessionInfo,
} from "../../wire/protocol.ts";
import type { Settings } from "../config/settings.ts";
import { Forwards } from "../hosts/forwards.ts";
import { Hosts, type HostsOptions, type HostsOwner } from "../hosts/hosts.ts";
import { isOwnSession, type OwnSession } from "../hosts/own_session.ts";
import { BackendPane } from "../panes/backend_pane.ts";
import type { Alert, ClipboardAlert, Pane, PaneOwner } from "../panes/pane.ts";
import { SessionPane } from "../panes/session_pane.ts";
import { DIALLING } from "../panes/status.ts";
import { Attention, type AttentionOwner } from "./attention.ts";

/** How long leaving waits for the detach frames to be written. */
const GOODBYE_MS = 300;

/** Panes that nobody sees attach this long after the others, which leaves the first paint alone. */
const HIDDEN_ATTACH_MS = 50;

/** A tab. It stays the same object for as long as it has its id. */
export interface Tab extends TabLayout {
  /** In tree order. */
  panes: Pane[];
  floatPanes: Pane[];
}

/** What a viewer hears from its wall. */
export interface WallObserver {
  /** It has a user who may act, and so can answer a login's questions. */
  readonly canAnswer: boolean;
  /** The pane of `tab` that has its focus, or would. */
  focusIn(tab: Tab): Pane;
  /** Its user is looking at the session that has this `sessionKey`. */
  isLookingAt(sessionKey: string): boolean;
  /** The tabs, the panes or the settings have changed. */
  arranged(): void;
  /** A pane's state or label, or a host's answer, has changed. */
  changed(): void;
  painted(pane: Pane): void;
  /** The program in `pane` has exited with status 0. */
  finished(pane: Pane): void;
  copied(pane: Pane, copy: ClipboardAlert): void;
  alerted(alert: Alert): void;
  notify(text: string): void;
}

export interface WallOptions extends HostsOptions {
  settings: Settings;
  ownSession?: OwnSession;
  /** Its front ends guess echoes themselves, so even local sessions must say how far typing has got. */
  hasFarViewers?: boolean;
}

export class Wall implements HostsOwner, PaneOwner, AttentionOwner {
  tabs: Tab[] = [];
  /** The one that was last used comes last. Its focus is the one that is saved. */
  readonly observers = new Set<WallObserver>();
  readonly hosts: Hosts;
  readonly backends: Backends;
  readonly catalogue: Catalogue;
  readonly clock: Clock;
  readonly attaches: boolean;
  settings: Settings;
  colours: Record<string, string> | undefined;
  /** How many guests watch each tab that is shared, by its id. */
  shares: ReadonlyMap<string, number> = new Map();
  /** Hears every notice, as the hub's own terminal does. */
  onNotice: (text: string) => void = () => {};
  /** The tree that each pane was added to, if this wall added it. */
  readonly #origins = new WeakMap<Pane, Tree>();
  readonly #hiddenAttach: Timer;
  readonly #forwards: Forwards;
  readonly #attention: Attention;
  #lastId = 0;
  #isStarted = false;
  #isClosed = false;
  #reportedStore = false;

  constructor(readonly store: LayoutStore, readonly options: WallOptions) {
    this.settings = options.settings;
    this.clock = store.clock;
    this.attaches = !options.script;
    this.hosts = new Hosts(this, options);
    this.#forwards = new Forwards(this.hosts);
    this.#attention = new Attention(this, store.folder);
    const named = (name: string): Pane[] =>
      this.panes.filter(({ leaf }) => leafName(leaf) === name);
    this.backends = new Backends(store.folder, this.hosts, {
      has: (name) => named(name).length > 0,
      remove: (name) => named(name).forEach(this.leave, this),
    });
    this.backends.store.onFailure = (error) => this.notify(messageOf(error));
    this.catalogue = new Catalogue(this.backends, this.config, () => this.changed());
    this.#hiddenAttach = new Timer(
      () => this.#sessionPanes().forEach((pane) => pane.onSessionList()),
      this.clock,
    );
    store.onNotice = (text) => this.notify(text);
    store.onReload = () => this.#adopt();
    this.readShares();
    this.#adopt();
  }

  get config(): Config {
    return this.settings.config;
  }

  get numbersAllInput(): boolean {
    const { predict } = this.config;
    return predict === "always" || (predict === "auto" && this.options.hasFarViewers === true);
  }

  get names(): HostNames {
    return this.store.names;
  }

  get canAsk(): boolean {
    return this.observers.values().some(({ canAnswer }) => canAnswer);
  }

  /** The tiled panes of every tab, in order. */
  get panes(): Pane[] {
    return this.tabs.flatMap(({ panes }) => panes);
  }

  get panesAndFloats(): Pane[] {
    return this.tabs.flatMap(({ panes, floatPanes }) => [...panes, ...floatPanes]);
  }

  tabWithId(id: string | undefined): Tab | undefined {
    return this.tabs.find((tab) => tab.id === id);
  }

  paneWithKey(key: string | undefined): Pane | undefined {
    return this.panesAndFloats.find((pane) => pane.key === key);
  }

  /** Begins dialling. */
  start(): void {
    this.#isStarted = true;
    this.#startLinks();
    for (const link of this.hosts.all) {
      // After a reboot, this makes the local panes `gone`, which takes Enter, not `unreachable`.
      if (isLocalDaemon(link.host) && this.hasPanes(link)) {
        link.open({ start: true, prompt: true }).catch(() => {});
      }
    }
  }

  readShares(): void {
    const before = this.shares;
    this.shares = readShares(this.store.folder);
    if ([...before].join() !== [...this.shares].join()) this.changed();
  }

  reconfigure(settings: Settings): void {
    this.settings = settings;
    this.catalogue.config = settings.config;
    for (const observer of this.observers) observer.arranged();
  }

  /** Edits the layout, and starts saving it. Throws, changing nothing, if that passes a limit. */
  edit(edits: readonly Edit[], options?: ChangeOptions): void {
    // By then the caller has moved the focus, and the save has not begun.
    if (!options) queueMicrotask(() => this.#isClosed || this.saveFocus());
    this.store.change(edits, options);
    this.#adopt();
  }

  /** Saves where the focus is, which is otherwise saved only along with a change. */
  saveFocus(): void {
    const observer = [...this.observers].findLast(({ canAnswer }) => canAnswer);
    const keys = observer ? this.tabs.map((tab) => observer.focusIn(tab).key) : [];
    const saved = new Set(this.store.layout.tabs.map(({ focus }) => focus));
    if (keys.some((key) => !saved.has(key))) {
      this.store.change([{ do: "focus", keys }], { isSilent: true });
    }
  }

  /** Adds `node` at `spot`, and returns its pane; or the one that shows its session there already. */
  add(node: PaneNode, spot: Spot): Pane {
    const origin = tabAt(this.store.layout, spot.tab)?.tree, twin = paneShowing(origin, node);
    if (twin) return this.paneWithKey(twin.key)!;
    this.edit([{ do: "add", pane: node, spot }]);
    const pane = this.paneWithKey(node.key)!;
    this.#origins.set(pane, origin);
    return pane;
  }

  addFloat(node: PaneNode, { id, name }: Tab): Pane {
    this.edit([{ do: "float", pane: node, tab: { id, name } }], { isSilent: true });
    return this.paneWithKey(node.key)!;
  }

  /** Removes a pane. It detaches and ends nothing. One that this wall added gives back what it took. */
  leave(pane: Pane): void {
    // Closing fails every creation that is under way, and those sessions may well exist.
    if (this.#isClosed || this.paneWithKey(pane.key) !== pane) return;
    const edit: Edit = { do: "remove", key: pane.key, before: this.#origins.get(pane) };
    this.edit([edit], pane.isFloat ? { isSilent: true } : undefined);
  }

  bind(bindings: Binding[]): void {
    if (bindings.length > 0) this.edit([{ do: "bind", bindings }], { isSilent: true });
  }

  install(host: Host): Promise<void> {
    return this.hosts.install(host);
  }

  /** Passes the real terminal's colours on to every session, now and later. */
  setColours(colours: Record<string, string>): void {
    this.colours = colours;
    for (const pane of this.panesAndFloats) {
      pane.attachment?.tell(CLIENT_NOTES.colours, { colours });
    }
  }

  /** Whether `session` of `link` is the one that this process runs inside. */
  isOwnSession(link: Link, session: SessionInfo | undefined): boolean {
    return isOwnSession(this.options.ownSession, link.host, session);
  }

  /** Detaches every pane, for good, and finishes saving. */
  async close(): Promise<void> {
    // An accepted close still has its pane to take out of the layout.
    await this.backends.decided();
    this.#isStarted = false;
    this.#isClosed = true;
    this.store.onReload = () => {};
    this.#hiddenAttach.clear();
    this.#attention.close();
    this.#forwards.keep([]);
    for (const pane of this.panesAndFloats) pane.close();
    await Promise.all([waitAtMost(GOODBYE_MS, this.hosts.close(), this.clock), this.store.saved()]);
    this.store.close();
  }

  hasPanes(link: Link): boolean {
    return this.#sessionPanes(link).length > 0;
  }

  isAwaiting({ line }: Host): boolean {
    return this.panes.some(({ host, state }) => host.line === line && DIALLING.includes(state));
  }

  isWatched(leaf: Leaf): boolean {
    return this.observers.values().some((one) => one.isLookingAt(sessionKey(leaf)));
  }

  onSessionList(link: Link, changed: boolean): void {
    if (this.#isClosed) return;
    const own = this.attaches &&
      this.#sessionPanes(link).find(({ info }) => this.isOwnSession(link, info));
    if (own) {
      this.notify(
        `layout not saved: ${this.store.savingOff ??= `this mux runs inside ${own.name}`}`,
      );
      this.leave(own);
      return this.onSessionList(link, true);
    }
    const panes = this.#sessionPanes(link);
    const hasPane = (uid: string): boolean => panes.some(({ leaf }) => leaf.uid === uid);
    this.bind(panes.flatMap((pane) => pane.binding(hasPane) ?? []));
    for (const pane of panes) {
      const canWait = !pane.isShown && pane.state === "connecting" && pane.info;
      if (!canWait) pane.onSessionList();
      else if (this.attaches) this.#hiddenAttach.ensure(HIDDEN_ATTACH_MS);
    }
    if (changed) this.changed();
  }

  onEvent(link: Link, event: SessionEvent): void {
    const { session, uid } = event;
    if (this.isOwnSession(link, link.sessionWith(uid))) return;
    this.called({ host: link.host.line, session, uid }, session, event);
  }

  called(leaf: Leaf, session: string, event: EventBody): void {
    if (this.attaches) this.#attention.take(leaf, session, event);
  }

  changed(): void {
    for (const observer of this.observers) observer.changed();
  }

  painted(pane: Pane): void {
    for (const observer of this.observers) observer.painted(pane);
  }

  finished(pane: Pane): void {
    for (const observer of this.observers) observer.finished(pane);
  }

  copied(pane: Pane, copy: ClipboardAlert): void {
    for (const observer of this.observers) observer.copied(pane, copy);
  }

  notify(text: string): void {
    this.onNotice(text);
    for (const observer of this.observers) observer.notify(text);
  }

  alerted(alert: Alert): void {
    for (const observer of this.observers) observer.alerted(alert);
  }

  #sessionPanes(link?: Link): SessionPane[] {
    return this.panesAndFloats.filter((pane): pane is SessionPane =>
      pane instanceof SessionPane && pane.link === (link ?? pane.link)
    );
  }

  /** Makes the tabs, panes and links those of the store's layout. */
  #adopt(): void {
    const { layout, hosts } = this.store, before = this.panesAndFloats;
    const kept = matchPanes(layout.tabs.flatMap(leavesAndFloats), before),
      newcomers: SessionPane[] = [];
    for (const pane of new Set(before).difference(new Set(kept.values()))) pane.close();
    this.hosts.keep([...hosts.map(({ line }) => line), ...hostsIn(layout)]);
    this.catalogue.retain((line) => this.hosts.get(line) !== undefined);
    this.tabs = layout.tabs.map((saved) => {
      const paneOf = (node: PaneNode, isFloat: boolean): Pane => {
        const pane = kept.get(node) ?? this.#newPane(node);
        if ((pane.follow(node) || !kept.has(node)) && pane instanceof SessionPane) {
          newcomers.push(pane);
        }
        return Object.assign(pane, { tabId: saved.id, isFloat });
      };
      return Object.assign(this.tabWithId(saved.id) ?? {}, saved, {
        panes: leavesOf(saved.tree).map((node) => paneOf(node, false)),
        floatPanes: saved.floats.map((node) => paneOf(node, true)),
      });
    });
    this.#startLinks();
    for (const observer of this.observers) observer.arranged();
    for (const [link, panes] of Map.groupBy(newcomers, ({ link }) => link)) {
      this.#listFor(link, panes);
    }
  }

  /** `panes` have new leaves, which only a list from after now can speak of. */
  async #listFor(link: Link, panes: readonly SessionPane[]): Promise<void> {
    const { status } = link;
    // The poll has left it as it was.
    if (status.kind === "silent" && status.code === "older") {
      link.open({ prompt: true }).catch(() => {});
    }
    await link.refresh();
    for (const pane of panes) pane.isAheadOfList = false;
    if (link.status.kind !== "connecting") this.onSessionList(link, false);
  }

  #newPane(node: PaneNode): Pane {
    const link = this.hosts.get(node.host)!;
    return parseBackendLeaf(node.session)
      ? new BackendPane(++this.#lastId, node, link.host, this, this.backends)
      : new SessionPane(++this.#lastId, node, link, this);
  }

  /** A host that is used for its backends is not dialled until there is something of it to show. */
  #startLinks(): void {
    if (!this.#isStarted) return;
    this.#forwards.keep(this.tabs.flatMap(({ forwards }) => forwards));
    let saved: Descriptor[] | undefined;
    this.hosts.start((link) => {
      const { host } = link;
      const isInUse = (saved ??= this.#descriptors()).some((one) => one.host === host.line);
      return this.hasPanes(link) || !(isInUse || prefersBackend(this.config, host));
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

/** The pane that each of `nodes` has already: by its key, or where a file was written without ids, by its name. */
function matchPanes(nodes: readonly PaneNode[], panes: readonly Pane[]): Map<PaneNode, Pane> {
  const free = new Map(panes.map((pane) => [pane.key, pane])), matched = new Map<PaneNode, Pane>();
  const take = (node: PaneNode, pane: Pane | undefined): void => {
    if (pane?.canShow(node) && free.delete(pane.key)) matched.set(node, pane);
  };
  for (const node of nodes) take(node, free.get(node.key));
  for (const node of nodes.filter((node) => !matched.has(node) && node.uid === undefined)) {
    take(node, free.values().find(({ leaf }) => leafName(leaf) === leafName(node)));
  }
  return matched;
}
