/** The wall as tmux would number and name it: its facts, with the notes that tmux's commands have left. */

import { hashOf, numberFor } from "../../system/ids.ts";
import type { PaneFacts, Position, TabFacts, WallFacts, WorkspaceFacts } from "./facts.ts";
import type { FormatScope } from "./formats.ts";
import { isFlagOption, OPTIONS } from "./option_table.ts";
import { variableOf } from "./variables.ts";

/** Who is asking. */
export interface TmuxAsker {
  /** The uid of the session that they run in. */
  uid?: string;
  paneId?: string;
  socket: string;
  pid: number;
  /** The environment that sessions start from. */
  variable(name: string): string | undefined;
}

/** For this long, a script means the pane that it has made or selected, even if the person looks elsewhere. */
const DEFAULT_TARGET_MS = 5000;

export class TmuxView {
  constructor(
    public facts: WallFacts,
    readonly notes: Map<string, string>,
    readonly asker: TmuxAsker,
  ) {}

  /** Every pane, by the names of their sessions. */
  get positions(): Position[] {
    return this.sessions.flatMap((workspace) =>
      workspace.tabs.flatMap((tab) => tab.panes.map((pane) => ({ workspace, tab, pane })))
    );
  }

  get sessions(): WorkspaceFacts[] {
    return this.facts.workspaces.toSorted((a, b) => a.name < b.name ? -1 : 1);
  }

  /** The panes of the caller's own session. */
  get own(): Position[] {
    const { paneId, uid } = this.asker;
    return this.positions.filter(({ pane }) =>
      paneId ? this.paneId(pane) === paneId : pane.uid && pane.uid === uid
    );
  }

  /** The pane that has the focus in the workspace of the caller's own. */
  get active(): Position | undefined {
    const { workspace } = this.#callerPane ?? {};
    return this.positions.find((at) =>
      at.workspace === workspace && at.tab.isActive && at.pane.isActive
    );
  }

  /** Under which the pane is noted that the caller's commands have last given the focus, and when. */
  get defaultTargetNote(): string | undefined {
    return this.#callerPane && `target ${this.paneId(this.#callerPane.pane)}`;
  }

  get #callerPane(): Position | undefined {
    const { own } = this;
    return own.find(({ workspace }) => workspace.isShown) ?? own[0];
  }

  /**
   * What a command without a target means. In tmux that is whichever pane has the focus. For a caller in a
   * pane it follows only that caller's own moves, so that the person's never send a script's keys astray.
   */
  get current(): Position | undefined {
    const { workspaces } = this.facts,
      [key, since, moves] = this.notes.get(this.defaultTargetNote!)?.split(" ") ?? [];
    if (key) {
      const { active } = this,
        isRecent = Date.now() - Number(since) < DEFAULT_TARGET_MS &&
          active?.pane !== this.#callerPane!.pane;
      const chosen = this.positions.find(({ pane }) => pane.key === key);
      const hasKeptFocus = chosen?.pane === active?.pane && Number(moves) === this.facts.focusMoves;
      if (chosen && (hasKeptFocus || isRecent)) return chosen;
    }
    const used = workspaces.find(({ isShown }) => isShown) ??
      workspaces.find(({ key }) => key === this.notes.get("used")) ?? workspaces.at(-1);
    return this.#callerPane ?? (used && this.within(used));
  }

  within(
    workspace: WorkspaceFacts,
    tab = workspace.tabs.find(({ isActive }) => isActive) ?? workspace.tabs[0],
  ): Position {
    return { workspace, tab, pane: tab.panes.find(({ isActive }) => isActive) ?? tab.panes[0] };
  }

  sessionId({ key }: WorkspaceFacts): string {
    return `$${this.notes.get(`number ${key}`) ?? numberFor(hashOf(key))}`;
  }

  windowId({ id }: TabFacts): string {
    return `@${numberFor(id)}`;
  }

  paneId({ uid, key }: PaneFacts): string {
    return `%${numberFor(uid ?? key)}`;
  }

  /** Each tab's index. A tab keeps the one that it has been given, for as long as that fits its place. */
  indexes(workspace: WorkspaceFacts): Map<TabFacts, number> {
    let last = -1;
    const base = Number(this.option("base-index", this.within(workspace)));
    return new Map(workspace.tabs.map((tab) => {
      const noted = Number(this.notes.get(`index ${tab.id}`));
      return [tab, last = noted > last ? noted : Math.max(last + 1, base)];
    }));
  }

  paneIndex(at: Position): number {
    return at.tab.panes.indexOf(at.pane) + Number(this.option("pane-base-index", at));
  }

  lastTab(workspace: WorkspaceFacts): TabFacts | undefined {
    const noted = this.notes.get(`last ${workspace.key}`), { tabs } = workspace;
    return tabs.find(({ isLast }) => isLast) ??
      tabs.find(({ id, isActive }) => id === noted && !isActive);
  }

  lastPane({ id, panes }: TabFacts): PaneFacts | undefined {
    const noted = this.notes.get(`last ${id}`);
    return panes.find(({ isLast }) => isLast) ??
      panes.find(({ key, isActive }) => key === noted && !isActive);
  }

  get marked(): Position | undefined {
    return this.positions.find(({ pane }) => pane.key === this.notes.get("marked"));
  }

  isSynchronized(at: Position): boolean {
    return at.tab.isBroadcast || this.option("synchronize-panes", at) === "on";
  }

  /** The owners of options that `at` inherits from, the nearest first. */
  ownersOf(at: Position | undefined): string[] {
    const [window, session] = at
      ? [[this.paneId(at.pane), this.windowId(at.tab)], [this.sessionId(at.workspace)]]
      : [[], []];
    return [...window, "window", ...session, "session", "server"];
  }

  /** What an option is until it is set. */
  usual(name: string): string | undefined {
    if (name === "base-index") return `${this.facts.firstTab}`;
    return (name === "default-shell" ? this.asker.variable("SHELL") : undefined) ??
      OPTIONS.get(name)?.usual;
  }

  option(name: string, at: Position | undefined): string | undefined {
    if (!name.startsWith("@") && !OPTIONS.has(name)) return undefined;
    return this.ownersOf(at).map((owner) => this.notes.get(`option ${owner} ${name}`)).find((one) =>
      one !== undefined
    ) ?? this.usual(name);
  }

  /** The notes that start with `prefix`, without that. */
  notesUnder(prefix: string): [string, string][] {
    return [...this.notes].filter(([key]) => key.startsWith(prefix)).map((
      [key, value],
    ) => [key.slice(prefix.length), value]);
  }

  scope(at: Position | undefined, more: Record<string, string | number> = {}): FormatScope {
    return {
      variable: (name) => {
        const value = Object.hasOwn(more, name) ? more[name] : variableOf(name, this, at);
        return value === undefined ? undefined : `${typeof value === "boolean" ? +value : value}`;
      },
      option: (name) => {
        const value = this.option(name, at);
        return isFlagOption(name) ? `${+(value === "on")}` : value;
      },
      each: (kind) => {
        const all = kind === "S"
          ? this.sessions.map((one) => this.within(one))
          : !at
          ? []
          : kind === "W"
          ? at.workspace.tabs.map((tab) => this.within(at.workspace, tab))
          : at.tab.panes.map((pane) => ({ ...at, pane }));
        return all.map((one) => ({
          scope: this.scope(one),
          isCurrent: kind === "W" ? one.tab.isActive : kind === "P" && one.pane.isActive,
        }));
      },
    };
  }
}
