/** The model that all viewers of one process share: tabs of panes, kept in step with the layout and the hosts' lists. */

import { Backends } from "../../backends/backends.ts";
import { Catalogue } from "../../backends/catalogue.ts";
import { prefersBackend } from "../../backends/offers.ts";
import type { Descriptor } from "../../state/backend_store.ts";
import type { Config } from "../../state/config.ts";
import { type Host, isAway, isLocalDaemon, parseHost } from "../../state/host.ts";
import { recordHostId } from "../../state/host_ids.ts";
import { type HostNames, LOCAL } from "../../state/host_names.ts";
import { type Binding, concerns, type Edit, type Spot, tabAt } from "../../state/layout/edits.ts";
import { forwardEffect, runEffect } from "../../state/layout/home_copy.ts";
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
import { takeDeparture, type WorkspaceName, Workspaces } from "../../state/layout/workspaces.ts";
import { readShares } from "../../state/shares.ts";
import { type Clock, Timer, waitAtMost } from "../../system/clock.ts";
import { messageOf } from "../../system/errors.ts";
import { statOf } from "../../system/paths.ts";
import type { Link } from "../../wire/link.ts";
import {
  CLIENT_NOTES,
  type DaemonNote,
  type EventBody,
  type SessionEvent,
  type SessionInfo,
  type WallCall,
  WallReply,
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
import { Homes, unallowedIn } from "./homes.ts";
import { matchPanes } from "./matching.ts";
import { RepeatedTabs } from "./repeated_tabs.ts";

/** How long leaving waits for the detach frames to be written. */
const GOODBYE_MS = 300;

/** Panes that nobody sees attach this long after the others, which leaves the first paint alone. */
const HIDDEN_ATTACH_MS = 50;

/** A tab. It stays the same object for as long as it has its id. */
export interface Tab extends TabLayout {
  /** In tree order. */
  panes: Pane[];
  floatPanes: Pane[];
  workspace: LayoutStore;
}

/** What a viewer hears from its wall. */
export interface WallObserver {
  /** It has a user who may act, and so can answer a login's questions. */
  readonly canAnswer: boolean;
  readonly tab: Tab | undefined;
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
  offered(pane: Pane, address: string): void;
  alerted(alert: Alert): void;
  notify(text: string): void;
}

export interface WallOptions extends HostsOptions {
  settings: Settings;
  /** Those around its store, if they have been read already. */
  workspaces?: Workspaces;
  ownSession?: OwnSession;
  /** Its front ends guess echoes themselves, so even local sessions must say how far typing has got. */
  hasFarViewers?: boolean;
}

export class Wall implements HostsOwner, PaneOwner, AttentionOwner {
  /** Those of every workspace. */
  tabs: Tab[] = [];
  readonly workspaces: Workspaces;
  readonly homes: Homes = new Homes(this);
  /** Runs the commands of scripts on other hosts. */
  onCall: ((link: Link, call: WallCall) => Promise<WallReply>) | undefined;
  /** Takes in changes to the config and the state files now, before a watch would tell of them. */
  lookAtFiles: () => void = () => {};
  #tabsById = new Map<string, Tab>();
  readonly #repeated: RepeatedTabs;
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
  /** It is a query's, and so leaves even the layout's names as they are. */
  onlyReads = false;
  #lastId = 0;
  #isStarted = false;
  #isClosed = false;
  #reportedStore = false;

  constructor(readonly store: LayoutStore, readonly options: WallOptions) {
    this.settings = options.settings;
    this.clock = store.clock;
    this.attaches = !options.script;
    this.workspaces = options.workspaces ?? new Workspaces(store);
    this.#repeated = new RepeatedTabs(this, this.clock);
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
    this.workspaces.onNotice = (text) => this.notify(text);
    this.workspaces.onReload = () => this.#adopt();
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
    return this.#tabsById.get(id!);
  }

  tabsOf(workspace: LayoutStore): Tab[] {
    return this.tabs.filter((tab) => tab.workspace === workspace);
  }

  /** The workspace that `wanted` means, which is begun here or at the config's home if no host has it. */
  async workspaceFor(wanted: WorkspaceName): Promise<LayoutStore> {
    const { workspaces, config: { home } } = this;
    return await this.homes.find(wanted) ??
      workspaces.open({
        ...wanted,
        home: wanted.home ?? (home ? workspaces.homeFor(home) : LOCAL),
      });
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

  /** Edits the workspaces that `edits` concern, and starts saving them. Throws if that passes a limit. */
  edit(edits: readonly Edit[], options?: ChangeOptions): void {
    // By then the caller has moved the focus, and the save has not begun.
    if (!options) queueMicrotask(() => this.#isClosed || this.saveFocus());
    const { all, main } = this.workspaces;
    const routes = edits.map((edit) => {
      const found = all.filter(({ layout }) => concerns(edit, layout));
      const named = edit.do === "add" ? edit.spot.tab : edit.do === "float" ? edit.tab : undefined;
      // A tab that is moving is in two for a moment, and a new pane must not be.
      return named ? [found[0] ?? this.workspaces.withKey(named.workspace) ?? main] : found;
    });
    this.editIn(
      [...new Set(routes.flat())].map((
        store,
      ) => [store, edits.filter((_, i) => routes[i].includes(store))]),
      options,
    );
  }

  /** Edits those workspaces, in that order. */
  editIn(changes: readonly [LayoutStore, readonly Edit[]][], options?: ChangeOptions): void {
    for (const [store, edits] of changes) store.change(edits, options);
    if (!options?.isSilent) takeDeparture(this.store.folder);
    this.#adopt();
  }

  /** Saves where the focus is, which is otherwise saved only along with a change. */
  saveFocus(): void {
    const observer = [...this.observers].findLast(({ canAnswer }) => canAnswer);
    for (
      const [store, tabs] of Map.groupBy(observer ? this.tabs : [], ({ workspace }) => workspace)
    ) {
      const keys = tabs.map((tab) => observer!.focusIn(tab).key), saved = store.layout.tabs;
      const edits: Edit[] = keys.some((key) => !saved.some(({ focus }) => focus === key))
        ? [{ do: "focus", keys }]
        : [];
      // The default workspace's is in this machine's own memory of its last viewer.
      const { tab } = observer!, current = saved.find(({ isCurrent }) => isCurrent) ?? saved[0];
      if (store !== this.store && tab?.workspace === store && tab.id !== current?.id) {
        edits.push({ do: "current", tab: tab.id });
      }
      if (edits.length > 0) store.change(edits, { isSilent: true });
    }
  }

  /** Adds `node` at `spot`, and returns its pane; or the one that shows its session there already. */
  add(node: PaneNode, spot: Spot): Pane {
    const { layout } = this.tabWithId(spot.tab.id)?.workspace ??
      this.workspaces.withKey(spot.tab.workspace) ?? this.store;
    const origin = tabAt(layout, spot.tab)?.tree, twin = paneShowing(origin, node);
    if (twin) return this.paneWithKey(twin.key)!;
    this.edit([{ do: "add", pane: node, spot }]);
    const pane = this.paneWithKey(node.key)!;
    this.#origins.set(pane, origin);
    return pane;
  }

  addFloat(node: PaneNode, { id, name, workspace }: Tab): Pane {
    this.edit([{ do: "float", pane: node, tab: { id, name, workspace: workspace.key } }], {
      isSilent: true,
    });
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
    if (bindings.length > 0 && !this.onlyReads) {
      this.edit([{ do: "bind", bindings }], { isSilent: true });
    }
  }

  mayRun({ tabId, leaf }: Pane): boolean {
    const workspace = this.tabWithId(tabId)?.workspace;
    return !!workspace && !unallowedIn(workspace).includes(runEffect(leaf));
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
    this.workspaces.onReload = () => {};
    this.#hiddenAttach.clear();
    this.#repeated.close();
    this.#attention.close();
    this.#forwards.keep([]);
    for (const pane of this.panesAndFloats) pane.close();
    const isAway = this.workspaces.all.some(({ file }) => file.home);
    if (isAway) {
      await this.workspaces.saved().then(() =>
        this.attaches ? waitAtMost(GOODBYE_MS, this.homes.push(), this.clock) : this.homes.finish()
      );
    }
    await Promise.all([
      waitAtMost(GOODBYE_MS, this.hosts.close(), this.clock),
      this.workspaces.saved(),
    ]);
    this.workspaces.close();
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
    if (this.attaches) this.homes.heard(link);
    const own = this.attaches &&
      this.#sessionPanes(link).find(({ info }) => this.isOwnSession(link, info));
    if (own) {
      this.notify(
        `layout not saved: ${this.workspaces.stopSaving(`this mux runs inside ${own.name}`)}`,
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

  onNote(link: Link, note: DaemonNote): void {
    if (note.kind === "document") this.homes.take(link, note);
    const { connection } = link;
    if (note.kind !== "called") return;
    this.onCall?.(link, note.call).then((reply) =>
      connection?.peer.note(CLIENT_NOTES.replied, 0, { number: note.number, reply })
    );
  }

  /** Records the host that another machine has reached as `spelling`, and dials it. */
  async addHost({ id, spelling }: Host & { kind: "away" }): Promise<void> {
    await this.store.recordHosts([spelling!]);
    const { hello } = await this.hosts.to(parseHost(spelling!)).reach({ prompt: true });
    await recordHostId(this.store.folder, spelling!, hello.hostId ?? id);
    this.workspaces.refresh();
    if (hello.hostId !== id) {
      this.notify(`here ${spelling} is another host, or one that has been set up afresh`);
    }
  }

  onEvent(link: Link, event: SessionEvent): void {
    const { session, uid } = event;
    if (event.isAnnounced || this.isOwnSession(link, link.sessionWith(uid))) return;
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

  offered(pane: Pane, address: string): void {
    for (const observer of this.observers) observer.offered(pane, address);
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

  /** Makes the tabs, panes and links those of the workspaces. */
  #adopt(): void {
    const shown = this.#repeated.distinct();
    if (!shown) return;
    const { hosts } = this.store,
      before = this.panesAndFloats,
      layout = { tabs: shown, comments: [] };
    const kept = matchPanes(layout.tabs.flatMap(leavesAndFloats), before),
      newcomers: SessionPane[] = [];
    for (const pane of new Set(before).difference(new Set(kept.values()))) pane.close();
    this.hosts.keep([
      ...hosts.map(({ line }) => line),
      ...hostsIn(layout),
      ...this.workspaces.all.flatMap(({ file }) => file.home ?? []),
    ]);
    this.catalogue.retain((line) => this.hosts.get(line) !== undefined);
    this.tabs = layout.tabs.map((saved) => {
      const paneOf = (node: PaneNode, isFloat: boolean): Pane => {
        const pane = kept.get(node) ?? this.#newPane(node, saved.workspace);
        if ((pane.follow(node) || !kept.has(node)) && pane instanceof SessionPane) {
          newcomers.push(pane);
        }
        return Object.assign(pane, { tabId: saved.id, isFloat });
      };
      return Object.assign(this.tabWithId(saved.id) ?? {}, saved, {
        isCurrent: saved.isCurrent,
        panes: leavesOf(saved.tree).map((node) => paneOf(node, false)),
        floatPanes: saved.floats.map((node) => paneOf(node, true)),
      });
    });
    this.#tabsById = new Map(this.tabs.map((tab) => [tab.id, tab]));
    this.#startLinks();
    this.homes.push();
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

  #newPane(node: PaneNode, workspace: LayoutStore): Pane {
    const link = this.hosts.get(node.host)!;
    const mayBeAnothers = workspace.file.home !== undefined ||
      statOf(`${workspace.file.path}.applied`) !== undefined;
    return parseBackendLeaf(node.session) && link.host.kind !== "away"
      ? new BackendPane(++this.#lastId, node, link.host, this, this.backends, mayBeAnothers)
      : new SessionPane(++this.#lastId, node, link, this);
  }

  /** A host that is used for its backends is not dialled until there is something of it to show. */
  #startLinks(): void {
    if (!this.#isStarted) return;
    this.#forwards.keep(
      this.tabs.flatMap((tab) =>
        tab.forwards.filter((one) =>
          !isAway(one.host) && !unallowedIn(tab.workspace, [tab]).includes(forwardEffect(one))
        )
      ),
    );
    let saved: Descriptor[] | undefined;
    this.hosts.start((link) => {
      const { host } = link;
      const isInUse = (saved ??= this.#descriptors()).some((one) => one.host === host.line);
      const isHome = this.workspaces.all.some(({ file }) => file.home === host.line);
      return this.hasPanes(link) || isHome || !(isInUse || prefersBackend(this.config, host));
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
