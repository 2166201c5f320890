/** All that a viewer shows but the screens themselves, as plain data for a front end to draw. */

import type { Rect } from "../../state/layout/geometry.ts";
import type { Row } from "../../term/screen/row.ts";
import { type Hint, listKeys } from "../config/key_list.ts";
import { describeChord, describeKey, keysOf } from "../config/keymap.ts";
import { waitersOf } from "../model/waiting.ts";
import { describeWork, flagOf, messageIn, mostPressingFlag, progressOf } from "../panes/flags.ts";
import type { Card, Pane } from "../panes/pane.ts";
import { DIALLING, type PaneState, TROUBLED } from "../panes/status.ts";
import type { StyledBar } from "../tmux/styles.ts";
import type { PopupView } from "../widgets/popup.ts";
import { SLOW_TRIP_MS } from "../widgets/prediction/predictions.ts";
import type { PaneLayer } from "./arrangement.ts";
import type { Viewer } from "./viewer.ts";

export interface CardView extends Omit<Card, "enter" | "chooser"> {
  hints: Hint[];
  /** A click on it does what Enter does. */
  takesEnter: boolean;
  chooser?: NonNullable<Card["chooser"]> & { selected: number };
}

export interface PaneView {
  id: number;
  /** How a command names it. */
  key: string;
  /** Its place in its tab, from 1; a float has none. */
  number?: number;
  frame: Rect;
  body: Rect;
  host: string;
  session: string;
  state: PaneState;
  /** Why it wants attention; empty if it does not. */
  flag: string;
  /** What runs there. */
  activity: string;
  folder: string;
  /** Its branch, and the size of its change. */
  work: string;
  /** Short words about its mode, such as `zoom`. */
  tags: string[];
  focused: boolean;
  /** It gets all that is typed in the tab. */
  inBroadcast: boolean;
  hasHistory: boolean;
  card?: CardView;
}

/** A key after the prefix, and a word for what it does. A click runs `command`. */
export interface BarHint {
  key: string;
  does: string;
  command: string;
}

export interface BarView {
  /** What the config's formats put in place of the workspace's name, the tabs and the hints. */
  styled?: StyledBar;
  /** Empty while there is only the default one. */
  workspace: string;
  tabs: {
    id: string;
    number: number;
    name: string;
    isCurrent: boolean;
    flag: string;
    isTroubled: boolean;
    /** Set if it is shared: how many watch. */
    guests?: number;
  }[];
  /** The panes of this tab that a zoom covers. */
  covered: { number: number; label: string; flag: string; state: PaneState }[];
  /** How many sessions are in the inbox, and the most pressing of their flags. */
  waiting: { count: number; flag: string; key: string };
  /** The hosts with panes that cannot be reached. */
  troubles: string[];
  mode: "" | "prefix" | "broadcast" | "scrollback" | "read-only";
  prefix: string;
  /** The most needed first. */
  hints: BarHint[];
}

export interface Scene {
  /** The lowest first. */
  panes: PaneView[];
  bar: BarView;
  /** What can follow the prefix, once that has been pending for a while. */
  keys?: Hint[];
  popup?: PopupView;
  notice: string;
  /** Only on a wall with no panes: what to do about that. */
  emptyHint?: string;
  title: string;
}

const BAR_HINTS = [
  ["split_beside", "split"],
  ["new_tab", "tab"],
  ["detach", "leave"],
  ["help", "keys"],
  ["go_to", "go to"],
  ["picker", "hosts"],
  ["palette", "commands"],
];

function cardOf(viewer: Viewer, pane: Pane): CardView | undefined {
  const { card } = pane, { hosts: { questions }, names } = viewer.wall;
  const banner = DIALLING.includes(pane.state) &&
    questions.onCards.find(({ host }) => host === names.label(pane.host.line));
  if (banner) {
    const detail = banner.question.text;
    return { heading: `${banner.host} says`, detail, hints: [], takesEnter: false };
  }
  const back = viewer.scrollbacks.get(pane);
  // A page scrolls the rows above its card.
  if (!card || (back && !(back.transient && viewer.options.hasOwnBar))) return undefined;
  const { enter, chooser, ...words } = card;
  if (viewer.options.readOnly) return { ...words, hints: [], takesEnter: false };
  if (chooser) {
    const hints: Hint[] = [["j/k", "move"], ["Enter", "choose"], ["Esc", "cancel"]];
    const selected = viewer.choosers.show(pane, chooser);
    return { ...words, hints, takesEnter: false, chooser: { ...chooser, selected } };
  }
  const remove = pane.state === "unreachable"
    ? describeChord(viewer.wall.settings.keymap, "remove")
    : "x";
  const hints: Hint[] = [...enter ? [["Enter", enter] as const] : [], [remove, "removes the pane"]];
  if (card.offersRestore) {
    hints.push([describeChord(viewer.wall.settings.keymap, "restore"), "restores all"]);
  }
  return { ...words, hints, takesEnter: enter !== undefined };
}

/** A program's own title says most, but a shell's is stale while a command runs. */
function activityOf({ attention, title, info }: Pane): string {
  const command = info?.command?.replace(
    /^\/bin\/sh -c '(.*)'$/,
    (_, line) => line.replaceAll("'\\''", "'"),
  );
  return messageIn(attention) ||
    (command && !info?.isTitleFresh ? command : title || command) || "";
}

function paneViewOf(viewer: Viewer, { pane, frame, body }: PaneLayer): PaneView {
  const { arrangement: { tiled, zoomed }, tab, broadcast, wall, options } = viewer;
  const focused = pane === viewer.focused, hidden = zoomed ? 0 : tab!.panes.length - tiled.length;
  const { cols = 0, rows = 0 } = pane.steadySize ?? {};
  const inBroadcast = broadcast?.members.has(pane) ?? false;
  const trip = pane.outbox && pane.state === "live" ? pane.attachment!.connection.roundTripMs : 0;
  const tags = [
    progressOf(pane.attention) || false,
    trip >= SLOW_TRIP_MS && `${Math.round(trip / 10) * 10} ms`,
    inBroadcast && "broadcast",
    pane.isTakenOver && "new session",
    pane.info?.unsaved && `not saved: ${pane.info.unsaved}`,
    viewer.scrollbacks.get(pane)?.tag,
    !pane.isFloat && zoomed && !options.isNarrow && "zoom",
    focused && hidden > 0 && `${hidden} hidden`,
    pane.state === "live" && (cols > body.cols || rows > body.rows) &&
    `clipped from ${cols}x${rows}`,
  ];
  return {
    id: pane.id,
    key: pane.key,
    hasHistory: pane.isReadable,
    number: pane.isFloat ? undefined : tab!.panes.indexOf(pane) + 1,
    frame,
    body,
    host: wall.names.label(pane.host.line),
    session: pane.name,
    state: pane.state,
    flag: flagOf(pane.attention),
    activity: activityOf(pane),
    folder: pane.info?.folder ?? "",
    work: describeWork(pane.work),
    tags: tags.filter((tag) => typeof tag === "string"),
    focused,
    inBroadcast,
    card: cardOf(viewer, pane),
  };
}

function modeOf(viewer: Viewer): BarView["mode"] {
  if (viewer.prefix !== "none") return "prefix";
  if (viewer.broadcast) return "broadcast";
  const back = viewer.scrollbacks.get(viewer.focused!);
  if (back && !back.transient && !back.hints) return "scrollback";
  return viewer.options.readOnly ? "read-only" : "";
}

function barOf(viewer: Viewer): BarView {
  const {
    wall: { panes, names, workspaces, settings: { keymap } },
    tabs,
    tab,
    focus,
    arrangement,
  } = viewer;
  const isAlone = workspaces.inUse.every((one) => one === workspaces.main);
  const mode = modeOf(viewer);
  const waiting = waitersOf(viewer.wall).filter(({ id }) => !viewer.isLookingAt(id)).map((
    { attention },
  ) => attention);
  const offered = viewer.broadcast
    ? [["broadcast", "stop"], ["broadcast_pane", "leave pane out"]]
    : BAR_HINTS;
  const cutOff = panes.filter(({ state }) => state === "unreachable");
  return {
    styled: viewer.customBar.view(),
    workspace: isAlone ? "" : workspaces.labelOf(viewer.workspace),
    tabs: tabs.map(({ id, name, panes, floatPanes }, index) => ({
      id,
      number: index + keymap.firstTab,
      name,
      isCurrent: id === tab?.id,
      guests: viewer.wall.shares.get(id),
      flag: mostPressingFlag([...panes, ...floatPanes].map(({ attention }) => attention)),
      isTroubled: panes.some(({ state }) => TROUBLED.includes(state)),
    })),
    covered: (arrangement.zoomed ? tab!.panes : []).flatMap((pane, index) =>
      pane === focus.pane
        ? []
        : { number: index + 1, label: pane.label, flag: flagOf(pane.attention), state: pane.state }
    ),
    waiting: {
      count: waiting.length,
      flag: mostPressingFlag(waiting),
      key: describeChord(keymap, "inbox"),
    },
    troubles: [...new Set(cutOff.map(({ host }) => names.label(host.line)))],
    mode,
    prefix: describeKey(keymap.prefix),
    hints: offered.flatMap(([command, does]) =>
      keysOf(keymap.chords, command).slice(0, 1).map((key) => ({
        key: describeKey(key),
        does,
        command,
      }))
    ),
  };
}

/** It only reads: nothing is dialled, sized or sent. */
export function sceneOf(viewer: Viewer): Scene {
  const { wall: { settings: { keymap } }, tab, arrangement: { layers }, popup, focused } = viewer;
  const [picker, detach] = ["picker", "detach"].map((name) => describeChord(keymap, name));
  return {
    panes: layers.map((layer) => paneViewOf(viewer, layer)),
    bar: barOf(viewer),
    keys: viewer.prefix === "lingering" && !popup
      ? listKeys(keymap.chords, viewer.commands.descriptions)
      : undefined,
    popup: popup?.view(),
    notice: tab && layers.length === 0 ? "no room for a pane" : viewer.notices.text,
    emptyHint: tab ? undefined : `${picker} picks a session, ${detach} leaves.`,
    title: [focused?.label, focused && activityOf(focused), "mux"].filter(Boolean).join(" - "),
  };
}

/** What `pane` shows in place of its session's screen, if anything. */
export function coverOf(viewer: Viewer, pane: Pane): readonly Row[] | undefined {
  if (pane.card && !pane.card.isFooter && pane.state !== "unreachable") return [];
  return viewer.scrollbacks.get(pane)?.lines(viewer.wall.settings.theme);
}
