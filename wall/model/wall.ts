/** The model that all viewers of one process share: tabs of panes, and a link to each host. */

import { Backends } from "../../backends/backends.ts";
import { Catalogue } from "../../backends/catalogue.ts";
import { prefersBackend } from "../../backends/offers.ts";
import type { Descriptor } from "../../state/backend_store.ts";
import type { Config } from "../../state/config.ts";
import { type Host, isLocalDaemon } from "../../state/host.ts";
import type { HostNames } from "../../state/host_names.ts";
import {
  type Edit,
  editTree,
  hostsIn,
  inOrder,
  setFocus,
  type TabLayout,
  tabNamed,
} from "../../state/layout/layout.ts";
import type { ChangeOptions, LayoutStore } from "../../state/layout/store.ts";
import { parseBackendLeaf } from "../../state/layout/text.ts";
import {
  contains,
  keyOf,
  type Leaf,
  removePane,
  type Tree,
  withdrawPane,
} from "../../state/layout/tree.ts";
import { type Clock, Timer, waitAtMost } from "../../system/clock.ts";
import { messageOf } from "../../system/errors.ts";
import { dial } from "../../wire/dial.ts";
import type { Dialler, Link, LinkOwner, Logins } from "../../wire/link.ts";
import { CLIENT_NOTES, type EventBody, type SessionEvent } from "../../wire/protocol.ts";
import type { Prompting } from "../../wire/question.ts";
import type { Settings } from "../config/settings.ts";
import { Forwards } from "../hosts/forwards.ts";
import { Links } from "../hosts/links.ts";
import { isOwnSession, type SessionIdentity } from "../hosts/own_session.ts";
import { Questions } from "../hosts/questions.ts";
import { BackendPane } from "../panes/backend_pane.ts";
import { matchPanes } from "../panes/matching.ts";
import type { Alert, Pane, PaneOwner } from "../panes/pane.ts";
import { renaming } from "../panes/renames.ts";
import { SessionPane } from "../panes/session_pane.ts";
import { DIALLING } from "../panes/status.ts";
import { Announcer, callIn } from "./announcer.ts";
import { AttentionHook } from "./attention_hook.ts";
import type { Placement } from "./placement.ts";

/** How long leaving waits for the detach frames to be written. */
const GOODBYE_MS = 300;
/** How long an outside edit waits for a host to say whether it was a rename. */
const RENAME_PATIENCE_MS = 1000;
/** Panes that nobody sees attach this long after the others, which leaves the first paint alone. */
const HIDDEN_ATTACH_MS = 50;

/** A tab. It stays the same object through a rename. */
export interface Tab extends TabLayout {
  /** In tree order. */
  panes: Pane[];
}

/** What a viewer hears from its wall. */
export interface WallObserver {
  /** It has a user who may act, and so can answer a login's questions. */
  readonly canAnswer: boolean;
  /** The pane of `tab` that has its focus, or would. */
  focusIn(tab: Tab): Pane;
  /** Its user is looking at the session of `key`. */
  isLookingAt(key: string): boolean;
  /** The tabs, the panes or the settings have changed. */
  arranged(): void;
  /** A pane's state or label, or a host's answer, has changed. */
  changed(): void;
  painted(pane: Pane): void;
  alerted(alert: Alert): void;
  notify(text: string): void;
}

export interface WallOptions {
  settings: Settings;
  /** A script's wall: it dials only on request, holds no session, and asks as this says. */
  script?: { prompting: Prompting };
  /** The line of the host whose sessions get this machine's agent. */
  agentHost?: string;
  ownSession?: SessionIdentity;
  /** Its front ends guess echoes themselves, so even local sessions must say how far typing has got. */
  hasFarViewers?: boolean;
  /** By default, the real one. */
  dial?: Dialler;
}

/** Keeps panes and links in step with the layout and hosts files. */
export class Wall implements LinkOwner, PaneOwner, Logins {
  tabs: Tab[] = [];
  /** Panes that are in no tab. */
  readonly floats = new Set<SessionPane>();
  /** The one that was last used comes last. Its focus is the one that is saved. */
  readonly observers = new Set<WallObserver>();
  readonly links: Links = new Links(this);
  readonly questions: Questions = new Questions(() => this.changed());
  readonly backends: Backends;
  readonly catalogue: Catalogue;
  readonly clock: Clock;
  readonly dial: Dialler;
  readonly attaches: boolean;
  readonly sharesLogin: boolean;
  settings: Settings;
  colours: Record<string, string> | undefined;
  /** The tree that each pane was added to, if this wall added it. */
  readonly #origins = new WeakMap<Pane, Tree>();
  /** Their lists may be older than the layout file, and so are not acted on. */
  readonly #lagging: Link[] = [];
  readonly #hiddenAttach: Timer;
  readonly #forwards = new Forwards(this.links, (text) => this.notify(text));
  readonly #announcer: Announcer;
  #hook: AttentionHook | undefined;
  #lastId = 0;
  #following: Promise<void> | undefined;
  /** Hears every notice, as the hub's own terminal does. */
  onNotice: (text: string) => void = () => {};
  #isStarted = false;
  #isClosed = false;
  #reportedStore = false;

  constructor(readonly store: LayoutStore, readonly options: WallOptions) {
    this.settings = options.settings;
    this.clock = store.clock;
    this.attaches = this.sharesLogin = !options.script;
    this.dial = options.dial ?? ((host, { start, prompt }, signal) => {
      const prompting = prompt ? this.promptingFor(host) : "never";
      return dial(host, {
        start,
        signal,
        prompting,
        sharesLogin: this.sharesLogin,
        forwardAgent: this.forwardsAgent(host),
      });
    });
    this.backends = new Backends(store.folder, this, {
      has: (key) => this.panes.some((pane) => pane.key === key),
      remove: (key) => this.panes.filter((pane) => pane.key === key).forEach(this.leave, this),
    });
    this.backends.store.onFailure = (error) => this.notify(messageOf(error));
    this.catalogue = new Catalogue(this.backends, this.config, () => this.changed());
    this.#hiddenAttach = new Timer(
      () => this.#sessionPanes().forEach((pane) => pane.onSessionList()),
      this.clock,
    );
    this.#announcer = new Announcer(this.clock, (alert) => this.alerted(alert));
    store.onNotice = (text) => this.notify(text);
    store.onReload = () => this.#following = this.#follow();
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

  /** The panes of every tab, in order. */
  get panes(): Pane[] {
    return this.tabs.flatMap(({ panes }) => panes);
  }

  tabNamed(name: string): Tab | undefined {
    return this.tabs.find((tab) => tab.name === name);
  }

  /** Begins dialling. */
  start(): void {
    this.#isStarted = true;
    this.#startLinks();
    for (const link of this.links.all) {
      // After a reboot, this makes the local panes `gone`, which takes Enter, not `unreachable`.
      if (isLocalDaemon(link.host) && this.hasPanes(link)) {
        link.open({ start: true }).catch(() => {});
      }
    }
  }

  /** Takes in what others have written to the files. */
  async refresh(): Promise<void> {
    this.store.refresh();
    await this.#following;
  }

  reconfigure(settings: Settings): void {
    this.settings = settings;
    this.catalogue.config = settings.config;
    for (const observer of this.observers) observer.arranged();
  }

  /** Edits the layout, and starts saving it. Throws, changing nothing, if that passes a limit. */
  edit(edit: Edit, options?: ChangeOptions): void {
    this.store.change(inOrder(edit, (layout) => this.#focusEdit()(layout)), options);
    this.#adopt();
  }

  /** Saves where the focus is, which is otherwise saved only along with a change. */
  saveFocus(): void {
    this.store.change(this.#focusEdit(), { isSilent: true });
  }

  /** Makes the edit that adds `leaf` to a tab, and returns its pane. */
  add(leaf: Leaf, { tab, edit }: Placement): Pane {
    const key = keyOf(leaf), origin = this.tabNamed(tab)?.tree;
    this.edit(edit);
    const pane = this.tabNamed(tab)!.panes.find((pane) => pane.key === key)!;
    if (origin && !contains(origin, key)) this.#origins.set(pane, origin);
    return pane;
  }

  /** A pane that is in no tab, and so in no file. */
  addFloat(link: Link, session: string): SessionPane {
    const pane = new SessionPane(++this.#lastId, { host: link.host.line, session }, link, this);
    this.floats.add(pane);
    return pane;
  }

  /** Removes a pane. It detaches and ends nothing. One that this wall added gives back what it took. */
  leave(pane: Pane): void {
    // Closing fails every creation that is under way, and those sessions may well exist.
    if (this.#isClosed) return;
    if (pane instanceof SessionPane && this.floats.delete(pane)) {
      pane.close();
      return this.#adopt();
    }
    const { key, tabName } = pane, origin = this.#origins.get(pane);
    if (!this.tabNamed(tabName)?.panes.includes(pane)) return;
    this.edit(
      editTree(tabName, (tree) => origin ? withdrawPane(tree, key, origin) : removePane(tree, key)),
    );
  }

  /** Passes the real terminal's colours on to every session, now and later. */
  setColours(colours: Record<string, string>): void {
    this.colours = colours;
    for (const pane of [...this.panes, ...this.floats]) {
      pane.attachment?.tell(CLIENT_NOTES.colours, { colours });
    }
  }

  /** Saves nothing more in this run, and says why. */
  stopSaving(reason: string): void {
    this.store.savingOff ??= reason;
    this.notify(`layout not saved: ${reason}`);
  }

  /** Whether `name` on `link` is the session that this process runs inside. */
  isOwnSession(link: Link, name: string): boolean {
    const { status, sessions, host } = link;
    return status.kind === "answered" &&
      isOwnSession(this.options.ownSession, { host, instance: status.instance, sessions }, name);
  }

  /** Detaches every pane, for good, and finishes saving. */
  async close(): Promise<void> {
    // An accepted close still has its pane to take out of the layout.
    await this.backends.decided();
    this.#isStarted = false;
    this.#isClosed = true;
    this.store.onReload = () => {};
    this.#hiddenAttach.clear();
    this.#announcer.close();
    this.#forwards.keep([]);
    for (const pane of [...this.panes, ...this.floats]) pane.close();
    await Promise.all([waitAtMost(GOODBYE_MS, this.links.close(), this.clock), this.store.saved()]);
    this.store.close();
  }

  promptingFor(host: Host): Prompting {
    if (this.options.script) return this.options.script.prompting;
    const canAsk = this.observers.values().some(({ canAnswer }) => canAnswer);
    const hasCard = (): boolean =>
      this.panes.some((pane) => pane.host.line === host.line && DIALLING.includes(pane.state));
    return canAsk ? this.questions.askerFor(this.names.label(host.line), hasCard) : "never";
  }

  forwardsAgent({ line }: Host): boolean {
    return line === this.options.agentHost;
  }

  hasPanes(link: Link): boolean {
    return this.#sessionPanes().some((pane) => pane.link === link);
  }

  onSessionList(link: Link, changed: boolean): void {
    if (this.#lagging.includes(link)) return;
    for (const pane of this.#sessionPanes().filter((pane) => pane.link === link)) {
      if (this.attaches && this.isOwnSession(link, pane.name)) {
        this.stopSaving(`this mux runs inside ${pane.name}`);
        this.leave(pane);
      } else if (pane.isShown || pane.state !== "connecting") pane.onSessionList();
      else if (this.attaches) this.#hiddenAttach.ensure(HIDDEN_ATTACH_MS);
    }
    if (changed) this.changed();
  }

  onEvent(link: Link, event: SessionEvent): void {
    const { session } = event;
    if (!this.isOwnSession(link, session)) {
      this.called({ host: link.host.line, session }, session, event);
    }
  }

  called(leaf: Leaf, session: string, event: EventBody): void {
    const said = callIn(event), command = this.config.on_attention;
    if (
      !said || !this.attaches || this.observers.values().some((one) => one.isLookingAt(keyOf(leaf)))
    ) return;
    const call = { ...said, host: this.names.label(leaf.host), session };
    this.#announcer.announce(call);
    if (command) {
      (this.#hook ??= new AttentionHook(this.store.folder, (text) => this.notify(text))).run(
        command,
        call,
      );
    }
  }

  siblingOf({ tabName, leaf: { host } }: Pane, session: string): Pane | undefined {
    return this.tabNamed(tabName)?.panes.find(({ key }) => key === keyOf({ host, session }));
  }

  /** Changes a pane's leaf, keeping its id and its attachment. */
  renamed(pane: Pane, session: string): void {
    const { key, tabName } = pane, leaf = { ...pane.leaf, session };
    if (!this.siblingOf(pane, session)) pane.leaf = leaf;
    if (pane.isFloat) return this.changed();
    const rename = renaming(this.tabNamed(tabName)?.tree, key, leaf);
    this.edit(editTree(tabName, rename), { isSilent: true });
    // Another pane may have been waiting for the old name.
    if (pane instanceof SessionPane) queueMicrotask(() => this.onSessionList(pane.link, false));
  }

  changed(): void {
    for (const observer of this.observers) observer.changed();
  }

  painted(pane: Pane): void {
    for (const observer of this.observers) observer.painted(pane);
  }

  notify(text: string): void {
    this.onNotice(text);
    for (const observer of this.observers) observer.notify(text);
  }

  alerted(alert: Alert): void {
    for (const observer of this.observers) observer.alerted(alert);
  }

  #sessionPanes(): SessionPane[] {
    return [...this.panes.filter((pane) => pane instanceof SessionPane), ...this.floats];
  }

  #focusEdit(): Edit {
    const observer = [...this.observers].findLast(({ canAnswer }) => canAnswer);
    const tabs = observer ? this.tabs : [];
    return inOrder(...tabs.map((tab) => setFocus(tab.name, observer!.focusIn(tab).key)));
  }

  /** A leaf that has given way to another of its host may have been renamed, which only that knows. */
  async #follow(): Promise<void> {
    const slots = matchPanes(this.store.layout, this.panes),
      kept = new Set(slots.map(({ pane }) => pane));
    const gaining = new Set(slots.flatMap(({ pane, node }) => pane ? [] : node.host));
    const doubtful = this.#sessionPanes().filter((pane) =>
      !kept.has(pane) && !pane.isFloat && pane.attachment?.open && gaining.has(pane.leaf.host)
    );
    if (doubtful.length > 0) {
      const links = [...new Set(doubtful.map(({ link }) => link))];
      this.#lagging.push(...links);
      const answers = links.map((link) => link.refresh());
      await waitAtMost(RENAME_PATIENCE_MS, Promise.all(answers), this.clock);
      for (const link of links) this.#lagging.splice(this.#lagging.indexOf(link), 1);
      if (!this.#isStarted) return;
      for (const link of links) this.onSessionList(link, true);
    }
    this.#adopt();
  }

  /** Makes the tabs, panes and links those of the store's layout. */
  #adopt(): void {
    const { layout, hosts } = this.store, before = this.panes, slots = matchPanes(layout, before);
    const kept = new Set(slots.map(({ pane }) => pane));
    for (const pane of before) if (!kept.has(pane)) pane.close();
    const floatHosts = this.floats.values().map(({ leaf }) => leaf.host);
    this.links.keep([...hosts.map(({ line }) => line), ...hostsIn(layout), ...floatHosts]);
    this.catalogue.retain((line) => this.links.get(line) !== undefined);

    const unnamed = this.tabs.filter(({ name }) => !tabNamed(layout, name));
    const byTab = Map.groupBy(slots, ({ tabName }) => tabName), newcomers = new Set<Link>();
    this.tabs = layout.tabs.map((saved) => {
      const panes = byTab.get(saved.name)!.map(({ node, pane }): Pane => {
        const link = this.links.get(node.host)!;
        if (!pane) newcomers.add(link);
        return Object.assign(pane ?? this.#newPane(node, link), {
          leaf: node,
          tabName: saved.name,
        });
      });
      const renamed = unnamed.findIndex((tab) => tab.panes.some((pane) => panes.includes(pane)));
      const same = this.tabNamed(saved.name) ?? (renamed < 0 ? {} : unnamed.splice(renamed, 1)[0]);
      return Object.assign(same, saved, { panes });
    });
    this.#startLinks();
    for (const observer of this.observers) observer.arranged();
    for (const link of newcomers) {
      if (link.status.kind === "silent") queueMicrotask(() => this.onSessionList(link, false));
      else link.refresh();
    }
  }

  #newPane(leaf: Leaf, link: Link): Pane {
    return parseBackendLeaf(leaf.session)
      ? new BackendPane(++this.#lastId, leaf, link.host, this, this.backends)
      : new SessionPane(++this.#lastId, leaf, link, this);
  }

  /** A host that is used for its backends is not dialled until there is something of it to show. */
  #startLinks(): void {
    if (!this.#isStarted) return;
    this.#forwards.keep(this.tabs.flatMap(({ forwards }) => forwards));
    let saved: Descriptor[] | undefined;
    this.links.start((link) => {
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
