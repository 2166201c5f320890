/** What the hub and its page say to each other over one WebSocket. All but screens is JSON. */

import * as v from "valibot";
import { MOUSE_MODS } from "../term/input/mouse.ts";
import { between, Count } from "../term/numbers.ts";
import { MAX_SIZE, type Point } from "../term/screen/cell.ts";
import type { ViewerInput } from "../wall/input/viewer_input.ts";
import type { Alert } from "../wall/panes/pane.ts";
import type { LineTarget } from "../wall/widgets/line_target.ts";
import type { Scene } from "../wall/viewer/scene.ts";
import type { PageControl } from "../wall/viewer/viewer.ts";
import type { Highlight } from "../wall/widgets/scrollback/selection.ts";
import type { Rows } from "../wire/attachment.ts";
import { type Receipt, SizeFields } from "../wire/protocol.ts";

/** A pane that is looking back. */
export interface HistoryView extends Omit<Rows, "rows"> {
  /** Tells one frozen transcript from the next. */
  serial: number;
  /** Set when keys have moved the view away from where the page left it. */
  top?: number;
  /** Set when the keys are the scrollback's. */
  caret?: Point;
  highlights: Highlight[];
  status: string;
  /** A pattern is being typed. */
  takesText: boolean;
}

const Short = v.pipe(v.string(), v.maxLength(8192));

/** Where a page's keyboard is, in words that outlive the hub. */
const Bookmark = v.object({
  tab: Short,
  zoomed: v.array(Short),
  /** The pane's key, and that of its session. */
  pane: Short,
  session: Short,
  /** A popup had the keys, or they were going nowhere. */
  isCovered: v.boolean(),
});
export type Bookmark = v.InferOutput<typeof Bookmark>;

/** How far the hub has got with a page's numbered messages, and the last whole line that it has turned down. */
export interface InputReceipt {
  number: number;
  refused?: { number: number; reason: string };
}

/** The page says `taken` for each scene and each screen, and is sent more only then. */
export type HubMessage =
  | { kind: "welcome"; readOnly: boolean; isGuest: boolean; remembers: boolean }
  /** The answer to `open`. Only a viewer that has lasted since the page's last socket has a `receipt`. */
  | { kind: "opened"; receipt?: InputReceipt }
  | { kind: "received"; receipt: InputReceipt }
  | { kind: "control"; name: PageControl }
  /** The end of what has scrolled off the preview's screen, as packed rows in base64. */
  | { kind: "earlier"; preview: string; cols: number; packed: string }
  /** For the next screen of the focused pane, in the page's own count of what it has typed. With none, it is not to guess. */
  | { kind: "receipt"; pane: number; receipt?: Receipt; isWantedFromMs: number }
  | Extract<Alert, { kind: "attention" }>
  | {
    kind: "scene";
    scene: Scene;
    /** The index of the first of the popup's rows that is sent, and how many it has. */
    listed?: { from: number; total: number };
    histories: Record<number, HistoryView>;
    bookmark?: Bookmark;
    lineTarget?: LineTarget;
    /** Tells the session in the preview from every other. */
    preview?: string;
    /** Input says which count of these it was made under. */
    surprises: number;
    refusal: string[];
  }
  /** A page of a history, as packed rows in base64. */
  | { kind: "rows"; pane: number; serial: number; page: number; packed: string }
  | { kind: "clipboard"; base64: string }
  | { kind: "pong" };

const Shape = {
  size: SizeFields,
  isNarrow: v.boolean(),
};
/** One character, or a name such as `Enter`. */
const KeyName = v.pipe(v.string(), v.regex(/^(\P{Cc}|[A-Z][A-Za-z0-9]{1,9})$/u));

const PageKey = v.object({ name: KeyName, mods: between(0, 7), base: v.optional(KeyName) });

const PageMouse = v.object({
  action: v.picklist(["press", "release", "move"]),
  button: between(0, 67),
  mods: between(0, MOUSE_MODS),
  x: between(0, MAX_SIZE.cols),
  y: between(0, MAX_SIZE.rows),
});

const PageInput: v.GenericSchema<ViewerInput> = v.variant("kind", [
  v.object({ kind: v.literal("key"), key: PageKey }),
  v.object({ kind: v.literal("reply"), key: PageKey }),
  v.object({ kind: v.literal("paste"), text: v.string(), first: v.boolean(), last: v.boolean() }),
  v.object({ kind: v.literal("mouse"), mouse: PageMouse }),
  v.object({ kind: v.literal("point"), pane: Count, mouse: PageMouse }),
  v.object({ kind: v.literal("focus"), focused: v.boolean() }),
  v.object({
    kind: v.literal("command"),
    invocation: v.object({ name: Short, args: v.record(v.string(), v.unknown()) }),
  }),
  v.object({
    kind: v.literal("scrolled"),
    pane: Count,
    top: v.optional(v.union([Count, v.picklist(["unknown", "live"])])),
  }),
  v.object({ kind: v.literal("pick"), index: Count }),
  v.object({
    kind: v.literal("card"),
    pane: Count,
    choice: v.optional(v.object({ generation: Count, index: Count })),
  }),
]);

export const PageMessage = v.variant("kind", [
  v.object({ kind: v.literal("ping") }),
  /** The first message. `page` is the same on each socket of one page. */
  v.object({
    kind: v.literal("open"),
    ...Shape,
    page: v.optional(v.pipe(v.string(), v.uuid())),
    bookmark: v.fallback(v.optional(Bookmark), undefined),
  }),
  /** The page is in the middle of a line, and the viewer has not seen all of that. */
  v.object({ kind: v.literal("begun"), isWhole: v.boolean() }),
  v.object({
    kind: v.literal("line"),
    number: Count,
    target: v.object({ id: Short, question: v.optional(Short) }),
    text: v.string(),
  }),
  v.object({ kind: v.literal("earlier") }),
  v.object({ kind: v.literal("reshape"), ...Shape }),
  /** With no id, it is the scene that has been taken. */
  v.object({ kind: v.literal("taken"), id: v.optional(Count) }),
  /** `typed` counts all that it has typed, as it spells that for its guesses. */
  v.object({
    kind: v.literal("input"),
    inputs: v.array(PageInput),
    typed: v.optional(Count),
    number: v.optional(Count),
    surprises: v.optional(Count),
  }),
  v.object({ kind: v.literal("rows"), pane: Count, page: Count }),
]);
export type PageMessage = v.InferOutput<typeof PageMessage>;
