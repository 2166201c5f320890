/** What a front end can tell a viewer. It is data, so a page can send it. */

import type { InputEvent } from "../../term/input/input_parser.ts";
import type { Key } from "../../term/input/keys.ts";
import type { Mouse } from "../../term/input/mouse.ts";
import type { Invocation } from "../config/description.ts";

/** Keys, pastes and the mouse as a terminal reports them; and what a front end knows was clicked. */
export type ViewerInput =
  | Exclude<InputEvent, { kind: "answer" }>
  | { kind: "command"; invocation: Invocation }
  /** A front end that scrolls by itself has left a pane's live screen, or with no `top` come back. `live` ends any scrollback. */
  | { kind: "scrolled"; pane: number; top?: number | "unknown" | "live" }
  /** The mouse over a program, in its session's own cells. */
  | { kind: "point"; pane: number; mouse: Mouse }
  /** A key for the session that the popup shows, even one that the popup would take. */
  | { kind: "reply"; key: Key }
  /** A row of the popup's list. */
  | { kind: "pick"; index: number }
  /** A pane's card: a row of its chooser or, with none, its Enter. */
  | { kind: "card"; pane: number; choice?: { generation: number; index: number } };

export function commandInput(name: string, args: Invocation["args"] = {}): ViewerInput {
  return { kind: "command", invocation: { name, args } };
}
