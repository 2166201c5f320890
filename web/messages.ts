/** What the hub and its page say to each other, as JSON over one WebSocket. */

import * as v from "valibot";
import type { Rect } from "../state/geometry.ts";
import { MAX_SIZE, type Size } from "../term/screen/cell.ts";
import type { Action } from "../wall/input/bindings.ts";
import type { Card, SeatState } from "../wall/panes/pane.ts";
import type { Mark } from "../wire/protocol.ts";

/** One pane, as `GET /tiles` lists it. */
export interface Tile {
  id: number;
  /** `HOST#SESSION`, as on a rail. */
  label: string;
  /** Its line of the hosts file. */
  host: string;
  session: string;
  state: SeatState;
  title: string;
  mark?: Mark;
  card?: Card;
  /** In hundredths of the wall. */
  place: Rect;
}

/** Output that brings a pane's terminal up to date, once it has been given this size. */
export interface Paint extends Size {
  output: string;
  /** Only when the size is new: output for the terminal while it still has the old one. */
  beforeResize?: string;
  /** The program draws the whole screen, so the wheel is not for the history. */
  fullScreen: boolean;
}

/** The page says `taken` for each `wall` and each `paint`, and is sent more only then. */
export type HubMessage =
  | {
    kind: "welcome";
    readOnly: boolean;
    prefix: string;
    actions: [string, Action][];
    focus: number;
  }
  | { kind: "wall"; tiles: Tile[]; refusal: string[] }
  | { kind: "paint"; id: number } & Paint
  | { kind: "history"; id: number; output: string } & Size
  | { kind: "notice"; text: string }
  | { kind: "clipboard"; base64: string }
  | { kind: "pong" };

function upTo(max: number, min = 0): v.GenericSchema<number> {
  return v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max));
}

const id = upTo(Number.MAX_SAFE_INTEGER);

export const PageMessage = v.variant("kind", [
  v.object({ kind: v.literal("ping") }),
  /** With no id, it is the `wall` that has been taken. */
  v.object({ kind: v.literal("taken"), id: v.optional(id) }),
  /** The pane is on show, with room for this many cells. */
  v.object({
    kind: v.literal("room"),
    id,
    cols: upTo(MAX_SIZE.cols, 1),
    rows: upTo(MAX_SIZE.rows, 1),
  }),
  /** What the pane's terminal sent: keys, pastes in brackets, and SGR mouse reports. */
  v.object({ kind: v.literal("input"), id, text: v.string() }),
  /** The wheel or a finger has moved down by `steps`, or up, over a program that scrolls itself. */
  v.object({
    kind: v.literal("wheel"),
    id,
    steps: v.pipe(v.number(), v.integer()),
    x: upTo(MAX_SIZE.cols),
    y: upTo(MAX_SIZE.rows),
  }),
  v.object({ kind: v.literal("focus"), id, focused: v.boolean() }),
  v.object({ kind: v.literal("history"), id }),
  v.object({ kind: v.literal("revive"), id }),
  v.object({ kind: v.literal("choose"), id, generation: id, index: id }),
]);
export type PageMessage = v.InferOutput<typeof PageMessage>;
