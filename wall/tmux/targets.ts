/** What a `-t` means. */

import { covers, type Rect } from "../../state/layout/geometry.ts";
import { MuxError } from "../../system/errors.ts";
import type { Size } from "../../term/screen/cell.ts";
import type { PaneFacts, Position, TabFacts, WorkspaceFacts } from "./facts.ts";
import { globPattern } from "./formats.ts";
import type { TmuxView } from "./view.ts";

export type TargetKind = "session" | "window" | "pane";

export type Side = "left" | "right" | "up" | "down";

const WINDOW_WORDS: Record<string, string | undefined> = {
  "{start}": "^",
  "{end}": "$",
  "{last}": "!",
  "{next}": "+",
  "{previous}": "-",
};

/** The one of `all` that `text` names: exactly, or unless it starts with `=`, by its start or as a pattern. */
function named<T extends { name: string }>(all: readonly T[], text: string): T | undefined {
  const exact = text.replace(/^=/, "");
  const tests = [
    (name: string) => name === exact,
    ...text === exact
      ? [(name: string) => name.startsWith(text), (name: string) => globPattern(text).test(name)]
      : [],
  ];
  const found = tests.values().map((test) => all.filter(({ name }) => test(name))).find((
    { length },
  ) => length > 0);
  return found?.length === 1 ? found[0] : undefined;
}

function stepped<T>(all: readonly T[], from: T, text: string): T | undefined {
  const step = /^([+-])(\d*)$/.exec(text);
  return step
    ? all.at((all.indexOf(from) + Number(step[1] + (step[2] || 1))) % all.length)
    : undefined;
}

/** The panes of `tab` that touch `from` on one side. With `wraps`, one at the edge touches those at the other. */
export function panesBeside(
  tab: TabFacts,
  { rect: from }: PaneFacts,
  side: Side,
  size: Size,
  wraps: boolean,
): PaneFacts[] {
  const [along, length, across, width] = /left|right/.test(side)
    ? ["x", "cols", "y", "rows"] as const
    : ["y", "rows", "x", "cols"] as const;
  const after = (rect: Rect): number =>
    (rect[along] + rect[length] + 1) % (wraps ? size[length] + 1 : Infinity);
  return tab.panes.filter(({ rect }) =>
    (/left|up/.test(side) ? after(rect) === from[along] : after(from) === rect[along]) &&
    rect[across] <= from[across] + from[width] && from[across] <= rect[across] + rect[width]
  );
}

function sessionCalled(view: TmuxView, text: string): WorkspaceFacts | undefined {
  return view.sessions.find((one) => view.sessionId(one) === text) ?? named(view.sessions, text);
}

function windowCalled(
  view: TmuxView,
  workspace: WorkspaceFacts,
  given: string,
): TabFacts | undefined {
  const text = WINDOW_WORDS[given] ?? given,
    { tabs } = workspace,
    indexes = view.indexes(workspace);
  if (text === "!") return view.lastTab(workspace);
  if (text === "^" || text === "$") return tabs.at(text === "^" ? 0 : -1);
  return stepped(tabs, view.within(workspace).tab, text) ??
    tabs.find((tab) =>
      view.windowId(tab) === text || `${indexes.get(tab)}` === text.replace(/^=/, "")
    ) ?? named(tabs, text);
}

function paneCalled(view: TmuxView, at: Position, given: string): PaneFacts | undefined {
  const text = WINDOW_WORDS[given] ?? given, { tab, tab: { panes } } = at, { size } = view.facts;
  const active = view.within(at.workspace, tab).pane,
    side = /^\{(left|right|up|down)-of\}$/.exec(text)?.[1];
  if (text === "!") return view.lastPane(tab);
  if (side) return panesBeside(tab, active, side as Side, size, true)[0];
  if (/^\{?(top|bottom|left|right|(top|bottom)-(left|right))\}?$/.test(text)) {
    const x = text.includes("left") ? 0 : text.includes("right") ? size.cols - 1 : size.cols >> 1;
    const y = text.includes("top") ? 0 : text.includes("bottom") ? size.rows - 1 : size.rows >> 1;
    return panes.find(({ rect }) =>
      covers({ ...rect, cols: rect.cols + 1, rows: rect.rows + 1 }, { x, y })
    );
  }
  return stepped(panes, active, text) ??
    panes.find((pane) =>
      view.paneId(pane) === text || `${view.paneIndex({ ...at, pane })}` === text
    );
}

function missing(kind: TargetKind, text: string): never {
  throw new MuxError(`can't find ${kind}: ${text.replace(/^=/, "")}`);
}

/** Throws tmux's own error if `text` names nothing. */
export function findTmuxTarget(view: TmuxView, kind: TargetKind, text = ""): Position {
  const { current, positions } = view;
  if (!current) throw new MuxError(`no server running on ${view.asker.socket}`);
  if (text === "~" || text === "{marked}") {
    if (view.marked) return view.marked;
    throw new MuxError("no marked target");
  }
  const colon = text.indexOf(":"), tail = text.slice(colon + 1), dot = tail.indexOf(".");
  let [session, window, pane] = [
    text.slice(0, Math.max(0, colon)),
    dot < 0 ? tail : tail.slice(0, dot),
    dot < 0 ? "" : tail.slice(dot + 1),
  ];
  const isBare = colon < 0 && dot < 0;
  // A workspace, unlike a session, may have a dot in its name.
  const whole = colon < 0 && dot >= 0
    ? named(view.sessions, `=${text.replace(/^=/, "")}`)
    : undefined;
  if (whole) return view.within(whole);
  if (isBare) {
    const as = { $: "session", "@": "window", "%": "pane" }[text[0]] ?? kind;
    [session, window, pane] = ["session", "window", "pane"].map((one) => one === as ? text : "");
  }
  if (pane.startsWith("%")) {
    const all = positions.filter((one) => view.paneId(one.pane) === pane);
    return all.find(({ tab }) => tab === current.tab) ?? all[0] ?? missing("pane", pane);
  }
  let at = session === ""
    ? current
    : view.within(sessionCalled(view, session) ?? missing("session", session));
  const windowOrSession = (name: string, maySession: boolean): Position | undefined => {
    const byId = session === ""
      ? positions.find(({ tab }) => view.windowId(tab) === name)
      : undefined;
    const tab = byId?.tab ?? windowCalled(view, at.workspace, name),
      other = maySession && !tab && sessionCalled(view, name);
    return tab
      ? view.within(byId?.workspace ?? at.workspace, tab)
      : other
      ? view.within(other)
      : undefined;
  };
  if (window !== "") at = windowOrSession(window, colon < 0) ?? missing("window", window);
  if (pane === "") return at;
  const found = paneCalled(view, at, pane);
  return found
    ? { ...at, pane: found }
    : (isBare ? windowOrSession(pane, true) : undefined) ?? missing("pane", pane);
}

/** For a window that is to be made or moved: its session, the window that has been named if there is one, and any index. */
export function findIndexTarget(
  view: TmuxView,
  text = "",
): { at: Position; index?: number; isTaken: boolean } {
  const [, session, window] = /^(?:([^:]*):)?(.*)$/s.exec(text)!;
  const asSession = session === undefined && window !== "" && !/^\d+$/.test(window) &&
    sessionCalled(view, window);
  if (asSession && !windowCalled(view, view.current!.workspace, window)) {
    return { at: view.within(asSession), isTaken: false };
  }
  const isNumber = /^\d+$/.test(window),
    at = findTmuxTarget(view, "window", isNumber ? `${session ?? ""}:` : text);
  if (window === "" || window.startsWith("%")) return { at, isTaken: false };
  const indexes = view.indexes(at.workspace),
    index = isNumber ? Number(window) : indexes.get(at.tab)!;
  const tab = at.workspace.tabs.find((one) => indexes.get(one) === index);
  return { at: tab ? view.within(at.workspace, tab) : at, index, isTaken: tab !== undefined };
}
