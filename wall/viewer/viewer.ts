/** One terminal's or page's sight of the wall: its tab, focus, zoom, popups and scrollbacks. */

import type { Config } from "../../state/config.ts";
import { MAX_WORKSPACES } from "../../state/layout/document.ts";
import type { LayoutStore } from "../../state/layout/store.ts";
import type { Tree } from "../../state/layout/tree.ts";
import { recalledTab, type ViewerMemory } from "../../state/viewer_memory.ts";
import { Timer } from "../../system/clock.ts";
import { BAD_INPUT, messageOf, MuxError } from "../../system/errors.ts";
import { DEFAULT_SIZE, type Size } from "../../term/screen/cell.ts";
import type { Descriptions, Invocation } from "../config/description.ts";
import { describeChord } from "../config/keymap.ts";
import { unallowedIn } from "../model/homes.ts";
import type { Tab, Wall, WallObserver } from "../model/wall.ts";
import type { Alert, ClipboardAlert, Pane } from "../panes/pane.ts";
import type { SessionPane } from "../panes/session_pane.ts";
import { type LineTarget, secretPromptOn, sessionTarget } from "../widgets/line_target.ts";
import { type Popup, Popups } from "../widgets/popup.ts";
import { Predictions } from "../widgets/prediction/predictions.ts";
import { QuestionPopup } from "../widgets/question.ts";
import { Scrollback } from "../widgets/scrollback/scrollback.ts";
import { arrange, type Arrangement, type PaneLayer } from "./arrangement.ts";
import { Choosers } from "./choosers.ts";
import { Clipboard } from "./clipboard.ts";
import { CustomBarLoader } from "./custom_bar_loader.ts";
import { EndConfirmation } from "./end_confirmation.ts";
import { Floats } from "./floats.ts";
import { Focus } from "./focus.ts";
import { LineGuard, type Place } from "./line_guard.ts";
import { Notices } from "./notices.ts";
import { AddressOffers } from "./offered_address.ts";

const SAVE_FOCUS_MS = 1000;

export type PageControl = "page_bar" | "theme" | "notify_me" | "keep_address";

/** What a viewer needs from whatever draws it. */
export interface FrontEnd {
  /** The scene has changed. */
  redraw(): void;
  /** The screen of a pane on show has changed. */
  painted(pane: Pane): void;
  alerted(alert: Alert): void;
  /** Only a page has controls of its own. */
  control?(name: PageControl): void;
  /** Its user has asked to detach. */
  leave(): void;
}

export interface ViewerOptions {
  size: Size;
  /** It sets no session's size until someone types in it. */
  passive?: boolean;
  /** It may look, and neither type nor change the wall. */
  readOnly?: boolean;
  /** It shows no other tab, even if the pane that it is on moves there. */
  pinnedTo?: Tab;
  /** Its front end has a bar of its own, outside of `size`. */
  hasOwnBar?: boolean;
  /** It has room for one pane at a time. */
  isNarrow?: boolean;
}

/** The table of commands, and the way to run one. */
export interface CommandRunner {
  readonly descriptions: Descriptions;
  /** `focus` is the pane that the person had before them when they began to ask. */
  run(viewer: Viewer, invocation: Invocation, focus: Pane | undefined): unknown;
}

/** Typing that goes to several panes of a tab. One that comes later is left out until it is let in. */
export interface Broadcast {
  tab: Tab;
  members: Set<Pane>;
}

/** The path of a local file, as it was pasted in a remote pane. */
export interface Drop {
  pane: SessionPane;
  text: string;
  path: string;
  /** What the pane showed before the cursor, until the paste. */
  lead: string;
  /** The pane's count just after the paste. */
  typedCount: number;
}

/** The tab that `memory` was left on, or in a workspace that other machines use, the one that any of them was. */
export function tabToOpen(wall: Wall, memory: ViewerMemory | undefined): Tab | undefined {
  const left = recalledTab(wall.tabs, memory?.tab);
  const last = memory?.workspaces?.map((key) => wall.workspaces.withKey(key)).findLast((one) =>
    one?.layout.tabs.length
  );
  const tabs = wall.tabsOf(left?.workspace ?? last ?? wall.store);
  const current = tabs.find(({ isCurrent }) => isCurrent);
  return (left && !(left.workspace.file.home && memory?.workspaces) ? left : current ?? left) ??
    tabs[0] ?? wall.tabs[0];
}

/** Commands change it through its methods, and front ends read it through a scene. */
export class Viewer implements WallObserver {
  readonly focus: Focus;
  readonly floats: Floats = new Floats();
  readonly line: LineGuard = new LineGuard();
  readonly notices: Notices;
  readonly endConfirmation: EndConfirmation;
  readonly addresses: AddressOffers;
  readonly popups: Popups = new Popups(() => this.redraw());
  readonly choosers: Choosers = new Choosers();
  /** The panes that are looking back. */
  readonly scrollbacks = new Map<Pane, Scrollback>();
  arrangement: Arrangement;
  broadcast: Broadcast | undefined;
  /** Whether the prefix is pending, and has been for long enough that the keys are shown. */
  prefix: "none" | "pending" | "lingering" = "none";
  readonly clipboard: Clipboard = new Clipboard(this);
  readonly predictions: Predictions = new Predictions((pane) => this.#repaint(pane));
  /** Set until the next key or command. */
  drop: Drop | undefined;
  /** Its window has the keyboard, as far as it has said. */
  hasKeyboard = true;
  /** When its user last typed or ran a command, by the calendar. */
  usedAt: number = Date.now();
  /** Pastes text as if its user had. Its input provides this. */
  typeText: (text: string) => void = () => {};
  readonly #question: QuestionPopup;
  readonly #zoomed = new WeakSet<Tab>();
  /** The panes that have been told that they are on show, and the one told that it has the focus. */
  #showing = new Set<Pane>();
  #attended: Pane | undefined;
  readonly customBar: CustomBarLoader = new CustomBarLoader(this);
  #tree: Tree;
  #noted: { workspace: LayoutStore; pane: Pane | undefined } | undefined;
  readonly #savingFocus: Timer;
  #wasEmpty = false;
  #isClosed = false;

  constructor(
    readonly wall: Wall,
    readonly frontEnd: FrontEnd,
    readonly commands: CommandRunner,
    public options: ViewerOptions,
  ) {
    this.focus = new Focus(wall);
    this.#savingFocus = new Timer(() => wall.saveFocus(), wall.clock);

    this.notices = new Notices(wall.clock, () => this.redraw());
    this.endConfirmation = new EndConfirmation(this.notices);
    this.addresses = new AddressOffers(wall.clock, this.notices);
    this.#question = new QuestionPopup(wall.hosts.questions);
    this.arrangement = arrange({ zoom: false }, options.size, this.#bar);
  }

  get canAnswer(): boolean {
    return !this.options.readOnly;
  }

  get tab(): Tab | undefined {
    return this.focus.tab;
  }

  get workspace(): LayoutStore {
    return this.focus.workspace;
  }

  /** Those of its workspace. */
  get tabs(): Tab[] {
    return this.wall.tabsOf(this.workspace);
  }

  /** The pane that gets the keys: a float, or else the tab's focus. */
  get focused(): Pane | undefined {
    return this.floats.over(this.tab) ?? this.focus.pane;
  }

  get popup(): Popup | undefined {
    return this.#question.isOpen ? this.#question : this.popups.front;
  }

  /** Where a key would go now. */
  get place(): Place {
    const { popup, focused } = this;
    return popup ? { subject: popup, part: popup.aim } : { subject: focused, part: focused?.epoch };
  }

  /** Where a whole line would go now. A list that filters as you type has no use for one. */
  get lineTarget(): LineTarget | undefined {
    const { popup, focused: pane } = this;
    if (popup || !pane) return popup?.lineTarget;
    const back = this.scrollbacks.get(pane), { sessionKey, label, attention, state } = pane;
    if (back?.search?.typing) return { id: `search ${sessionKey}`, label: "the search" };
    const obstacle = back?.transient === false
      ? "Esc leaves the scrollback first"
      : pane.attachment?.open
      ? undefined
      : `${label} is ${state}`;
    const question = secretPromptOn(pane.mirror);
    return {
      ...sessionTarget(sessionKey, label, attention),
      ...question && { question, isSecret: true },
      obstacle,
    };
  }

  /** What {@link open} takes to start another viewer as this one is. */
  get memory(): ViewerMemory {
    const zoomed = this.wall.tabs.filter((tab) => this.#zoomed.has(tab)).map(({ id }) => id);
    return {
      tab: this.tab?.id ?? "",
      zoomed,
      workspaces: this.focus.visited.slice(-MAX_WORKSPACES),
    };
  }

  /** Joins the wall. `enter` may move the focus before anything is shown, and so sized. */
  open(memory?: ViewerMemory, enter?: () => void): void {
    const { wall } = this, tab = tabToOpen(wall, memory);
    this.focus.visited = memory?.workspaces ?? [];
    for (const id of memory?.zoomed ?? []) {
      const zoomed = recalledTab(wall.tabs, id);
      if (zoomed) this.#zoomed.add(zoomed);
    }
    this.focus.move(tab && this.focus.within(tab));
    enter?.();
    wall.observers.add(this);
    this.arranged();
  }

  close(): void {
    this.#isClosed = true;
    this.#savingFocus.clear();
    this.customBar.close();
    this.popups.closeAll();
    this.notices.dismiss();

    for (const back of this.scrollbacks.values()) back.close();
    for (const pane of this.#showing) pane.hide(this);
    this.#attended?.attend(this, false);
    this.wall.observers.delete(this);
  }

  /** Its front end is out of reach for now. Until it is used again it has seen nothing, and sizes nothing. */
  pause(): void {
    this.hasKeyboard = false;
    for (const back of this.scrollbacks.values()) if (back.transient) back.close();
    for (const pane of this.#showing) pane.hide(this);
    this.arranged();
  }

  /** Its user has done something. */
  used(): void {
    const { observers } = this.wall;
    this.usedAt = Date.now();
    if (observers.size > 1 && observers.delete(this)) observers.add(this);
    if (this.hasKeyboard) return;
    this.hasKeyboard = true;
    this.changed();
  }

  /** Runs a command for its user, by default on the focus, and shows its failure as a notice. */
  run(invocation: Invocation, focus: Pane | undefined = this.focused): Promise<void> {
    if (invocation.name !== "upload") this.drop = undefined;
    return this.attempt(() => this.commands.run(this, invocation, focus));
  }

  /** Runs `work`, and shows its failure as a notice. */
  async attempt(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      // The rule that a name has broken is in the hint.
      const hint = error instanceof MuxError && error.status === BAD_INPUT && error.hint;
      this.notify(messageOf(error) + (hint ? ` - ${hint}` : ""));
    }
  }

  /** Gives `pane` the focus, in whichever tab it is, and zooms or unzooms that if asked. */
  focusOn(pane: Pane, zoom?: boolean): void {
    const tab = this.wall.tabWithId(pane.tabId);
    if (!tab) return;
    this.focus.move(pane.isFloat ? this.focus.within(tab) : pane);
    if (pane.isFloat) this.floats.show(tab, pane);
    else this.floats.hide(tab);
    if (zoom === undefined) this.arranged();
    else this.setZoom(zoom);
  }

  /** Goes to `tab` as it was left, floats included. */
  showTab(tab: Tab): void {
    this.focus.move(this.focus.within(tab));
    this.arranged();
  }

  /** Goes to `workspace` as it was left. False if it has no tab. */
  showWorkspace(workspace: LayoutStore): boolean {
    const tab = this.focus.lastTabOf(workspace);
    if (tab) this.showTab(tab);
    return tab !== undefined;
  }

  setZoom(zoom: boolean): void {
    if (zoom && this.tab) this.#zoomed.add(this.tab);
    else this.#zoomed.delete(this.tab!);
    this.arranged();
  }

  reshape(options: Partial<ViewerOptions>): void {
    this.options = { ...this.options, ...options };
    this.arranged();
  }

  layerOf(pane: Pane | undefined): PaneLayer | undefined {
    return this.arrangement.layers.find((layer) => layer.pane === pane);
  }

  /** The panes that get what is typed in `pane`. */
  audienceOf(pane: Pane): Pane[] {
    const { tab, members } = this.broadcast ?? {};
    // Nothing is typed where it cannot be seen.
    return members?.has(pane)
      ? tab!.panes.filter((one) => members.has(one) && this.#showing.has(one))
      : [pane];
  }

  /** The scrollback of `pane`, opened now if it has a history and none is open. A new one is transient. */
  lookBack(pane: Pane | undefined): Scrollback | undefined {
    if (!pane?.isReadable) return undefined;
    return this.scrollbacks.getOrInsertComputed(
      pane,
      () =>
        new Scrollback(pane.historyAttachment(), {
          size: () => this.layerOf(pane)?.body ?? pane.size ?? DEFAULT_SIZE,
          changed: () => this.redraw(),
          keys: () => this.wall.config,
          copy: (text) => this.clipboard.copy(text),
          paste: (text) => this.paste(text),
          notify: (text) => this.notify(text),
          failed: (error) => this.notify(messageOf(error)),
          closed: () => (this.scrollbacks.delete(pane), this.redraw()),
        }),
    );
  }

  /** As a terminal does, with line ends as Enter. */
  paste(text: string): void {
    this.typeText(text.replaceAll("\n", "\r"));
  }

  /** Something of its own has changed. */
  redraw(): void {
    if (!this.#isClosed) this.frontEnd.redraw();
  }

  focusIn(tab: Tab): Pane {
    return this.focus.within(tab);
  }

  isLookingAt(sessionKey: string): boolean {
    return this.#attended?.sessionKey === sessionKey;
  }

  arranged(): void {
    if (!this.wall.observers.has(this)) return;
    const { wall, focus, options: { size, isNarrow } } = this;
    focus.mend();
    const { pinnedTo } = this.options;
    if (pinnedTo && focus.tab !== pinnedTo) {
      focus.move(wall.tabs.includes(pinnedTo) ? focus.within(pinnedTo) : undefined);
    }

    const { tab } = this;
    if (this.broadcast?.tab !== tab) this.broadcast = undefined;
    if (tab?.panes.length === 1) this.#zoomed.delete(tab);
    const zoom = isNarrow || this.#zoomed.has(tab!);
    this.arrangement = arrange(
      { tab, focus: focus.pane, float: this.floats.over(tab), zoom },
      size,
      this.#bar,
    );
    this.#showPanes();
    this.#noteMove();
    if (!pinnedTo) this.attempt(() => this.customBar.followConfig());
    const hasEmptied = !tab && !this.#wasEmpty;
    this.#wasEmpty = !tab;
    if (hasEmptied && !this.popup && this.canAnswer) this.run({ name: "picker", args: {} });
    this.changed();
  }

  changed(): void {
    for (const [pane, back] of this.scrollbacks) {
      if (!back.attachment.open || !pane.isReadable) back.close();
    }
    if (this.canAnswer) {
      this.#question.update();
      this.#attend();
    }
    this.popups.front?.update?.();
    this.line.moved(this.place, this.wall.clock.now());
    this.redraw();
  }

  painted(pane: Pane): void {
    this.predictions.painted(pane);
    this.#repaint(pane);
  }

  finished(pane: Pane): void {
    if (pane !== this.focused || this.popup) return;
    this.line.finished(this.wall.clock.now(), pane.attachment?.connection.roundTripMs ?? 0);
  }

  alerted(alert: Alert): void {
    if (this.canAnswer) this.frontEnd.alerted(alert);
  }

  offered(pane: Pane, address: string): void {
    if (this.canAnswer) {
      this.addresses.show(pane, address, describeChord(this.wall.settings.keymap, "open_address"));
    }
  }

  copied(pane: Pane, copy: ClipboardAlert): void {
    if (this.canAnswer) this.attempt(() => this.clipboard.copiedBy(pane, copy));
  }

  notify(text: string): void {
    if (!this.#isClosed) this.notices.show(text);
  }

  #repaint(pane: Pane): void {
    if (this.#showing.has(pane)) this.frontEnd.painted(pane);
  }

  /** A laptop is closed without leaving, so another machine is told soon where the focus is. */
  #noteMove(): void {
    const { workspace, focus: { pane } } = this, before = this.#noted;
    this.#noted = { workspace, pane };
    if (pane === before?.pane || !this.canAnswer) return;
    if (workspace !== this.wall.store) this.#savingFocus.set(SAVE_FOCUS_MS);
    const count = workspace === before?.workspace ? 0 : unallowedIn(workspace).length;
    if (count > 0) {
      this.notify(`${count} command(s) or forward(s) here wait for \`allow\`, in the palette`);
    }
  }

  get #bar(): Config["bar"] {
    return this.options.hasOwnBar ? "off" : this.wall.config.bar;
  }

  #showPanes(): void {
    const { layers } = this.arrangement, before = this.#showing;
    const hasRearranged = this.#tree !== (this.#tree = this.tab?.tree) && this.line.isOwnDoing;
    const sizes = new Map<Pane, Size>(
      layers.map((
        { pane, body: { cols, rows } },
      ) => [pane, { cols, rows, cell: this.options.size.cell }]),
    );
    this.#showing = new Set(sizes.keys());
    const { passive = false } = this.options;
    for (const [pane, size] of sizes) {
      const isResized = pane.show(this, size, passive);
      if (passive && hasRearranged && isResized) pane.fit();
    }
    for (const pane of before.difference(this.#showing)) pane.hide(this);
  }

  #attend(): void {
    const pane = this.hasKeyboard ? this.focused : undefined;
    if (pane !== this.#attended) {
      this.#attended?.attend(this, false);
      (this.#attended = pane)?.attend(this, true);
    }
    pane?.markSeen();
  }
}
