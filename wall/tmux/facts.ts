/** The wall as `describe` tells of it. It is all that formats and targets know. */

import type { Rect } from "../../state/layout/geometry.ts";
import { nameOf } from "../../system/paths.ts";
import { splitWords } from "../../system/shell_words.ts";
import { DEFAULT_SIZE, type Point, type Size } from "../../term/screen/cell.ts";
import type { TerminalFacts } from "../../wire/protocol.ts";

export interface PaneFacts {
  key: string;
  uid?: string;
  /** As the caller would name it. */
  host: string;
  name: string;
  /** Without its rail, in a tab whose first rail is out of sight. */
  rect: Rect;
  isActive: boolean;
  isLast: boolean;
  /** Its session does not run. */
  isDead: boolean;
  /** How its command has exited, if that is known. */
  status?: number;
  /** How many rows back it is, if its keys go to the scrollback. */
  scrolledBy?: number;
  state: string;
  title: string;
  folder: string;
  command: string;
  pid?: number;
  /** All of it is known only where the host has just been asked. */
  terminal: Partial<TerminalFacts> & Point & { modes: number };
}

export interface TabFacts {
  id: string;
  name: string;
  panes: PaneFacts[];
  /** In tmux's notation. */
  layout: string;
  isActive: boolean;
  isLast: boolean;
  isZoomed: boolean;
  isBroadcast: boolean;
  flag: string;
}

export interface WorkspaceFacts {
  key: string;
  name: string;
  tabs: TabFacts[];
  /** A viewer shows it. */
  isShown: boolean;
}

export interface WallFacts {
  /** The last used last. */
  workspaces: WorkspaceFacts[];
  /** That of a tab. */
  size: Size;
  hasViewer: boolean;
  /** How often the viewer's focus has gone to another pane. */
  focusMoves: number;
  isPrefixed: boolean;
  firstTab: number;
  waiting: number;
}

/** A pane, with all that is around it. */
export interface Position {
  workspace: WorkspaceFacts;
  tab: TabFacts;
  pane: PaneFacts;
}

/** The name of the program that `command` starts, past any interpreter. */
export function programOf(command: string): string {
  const [first = "", second] = splitWords(command).map((word) => nameOf(word).replace(/^-/, ""));
  return first === "node" && second ? second : first;
}

export const NO_FACTS: WallFacts = {
  workspaces: [],
  size: DEFAULT_SIZE,
  hasViewer: false,
  focusMoves: 0,
  isPrefixed: false,
  firstTab: 0,
  waiting: 0,
};
