/** Telling of the wall in the terms that formats and tmux's commands need. */

import { flatten, type Rect } from "../../state/layout/geometry.ts";
import type { LayoutStore } from "../../state/layout/store.ts";
import { numberFor } from "../../system/ids.ts";
import type { SessionInfo } from "../../wire/protocol.ts";
import { mostPressingFlag } from "../panes/flags.ts";
import type { Pane } from "../panes/pane.ts";
import { SessionPane } from "../panes/session_pane.ts";
import type { PaneFacts, TabFacts, WallFacts, WorkspaceFacts } from "../tmux/facts.ts";
import { formatLayoutString } from "../tmux/layouts.ts";
import type { Tab, Wall } from "./wall.ts";

/** What it needs of a viewer. */
export interface Onlooker {
  readonly tab: Tab | undefined;
  readonly prefix: string;
  readonly broadcast: { tab: Tab } | undefined;
  readonly focus: {
    moves: number;
    recent: readonly Pane[];
    visited: readonly string[];
    lastTabOf(workspace: LayoutStore): Tab | undefined;
  };
  readonly scrollbacks: ReadonlyMap<Pane, { transient: boolean; rowsBack: number }>;
  readonly arrangement: { zoomed: boolean };
  focusIn(tab: Tab): Pane;
}

/** Who is to be told. */
export interface Listener {
  area: Rect;
  viewer: Onlooker | undefined;
  mayKnow(pane: Pane): boolean;
  hostOf(pane: Pane): string;
  /** What hosts have just said of their sessions, by uid. */
  fresh?: ReadonlyMap<string, SessionInfo>;
}

function describeTab(
  tab: Tab,
  { area, viewer, mayKnow, hostOf, fresh }: Listener,
): Omit<TabFacts, "isActive" | "isLast"> {
  const tiles = new Map(flatten(tab.tree, { ...area, x: 0, y: 0 }).map((tile) => [tile.key, tile]));
  const rectOf = (key: string): Rect => {
    const { x = 0, y = 0, cols = 0, rows = 1 } = tiles.get(key) ?? {};
    return { x, y, cols, rows: rows - 1 };
  };
  const active = viewer?.focusIn(tab).key ?? tab.focus, known = tab.panes.filter(mayKnow);
  const last = viewer?.focus.recent.findLast((pane) =>
    pane.key !== active && tab.panes.includes(pane)
  );
  const panes = known.map((pane): PaneFacts => {
    const { key, leaf: { uid }, name, mirror: { x, y, modes } } = pane,
      info = fresh?.get(uid!) ?? pane.info;
    const back = viewer?.scrollbacks.get(pane);
    return {
      key,
      uid,
      name,
      host: hostOf(pane),
      rect: rectOf(key),
      isActive: key === active,
      isLast: pane === last,
      isDead: pane instanceof SessionPane && pane.link.status.kind === "answered" && !info &&
        !pane.isAwaited && !pane.attachment?.open,
      status: pane instanceof SessionPane
        ? pane.link.saved.find((one) => one.uid === uid)?.outcome?.status
        : undefined,
      scrolledBy: back && !back.transient ? back.rowsBack : undefined,
      state: pane.attention.state ?? info?.state ?? pane.state,
      title: info?.title ?? pane.title,
      folder: info?.cwd ?? "",
      command: info?.command ?? "",
      pid: info?.pid,
      terminal: info?.terminal ?? { x, y, modes },
    };
  });
  return {
    id: tab.id,
    name: tab.name,
    panes,
    layout: formatLayoutString(
      tab.tree,
      rectOf,
      ({ key, uid }) => known.some((pane) => pane.key === key) ? numberFor(uid ?? key) : 0,
    ),
    isBroadcast: viewer?.broadcast?.tab === tab,
    isZoomed: viewer?.tab === tab && viewer.arrangement.zoomed,
    flag: mostPressingFlag(known.map(({ attention }) => attention)),
  };
}

export function describeWall(
  wall: Wall,
  tabs: readonly Tab[],
  listener: Listener,
  waiting = 0,
): WallFacts {
  const { viewer, area } = listener, visited = viewer?.focus.visited ?? [];
  const workspaces = [...Map.groupBy(tabs, ({ workspace }) => workspace)].map(
    ([workspace, tabs]): WorkspaceFacts => {
      const active = viewer?.focus.lastTabOf(workspace) ??
        tabs.find(({ isCurrent }) => isCurrent) ?? tabs[0];
      const last = viewer?.focus.recent.findLast(({ tabId }) =>
        tabId !== active.id && tabs.some(({ id }) => id === tabId)
      )?.tabId;
      return {
        key: workspace.key,
        name: wall.workspaces.labelOf(workspace),
        isShown: viewer?.tab?.workspace === workspace,
        tabs: tabs.map((tab) => ({
          ...describeTab(tab, listener),
          isActive: tab === active,
          isLast: tab.id === last,
        })),
      };
    },
  );
  return {
    workspaces: workspaces.sort((a, b) => visited.indexOf(a.key) - visited.indexOf(b.key)),
    size: { cols: area.cols, rows: area.rows - 1 },
    hasViewer: viewer !== undefined,
    focusMoves: viewer?.focus.moves ?? 0,
    isPrefixed: viewer !== undefined && viewer.prefix !== "none",
    firstTab: wall.settings.keymap.firstTab,
    waiting,
  };
}
