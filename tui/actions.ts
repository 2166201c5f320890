/** What each chord does. */

import { fits, neighbours, resizePane, type Side } from "../state/geometry.ts";
import { socketHost } from "../state/host.ts";
import { addPane, type Direction, evenOut, swapPanes } from "../state/tree.ts";
import { MuxError } from "../system/errors.ts";
import { birth } from "../wall/creation.ts";
import type { Action } from "../wall/input/bindings.ts";
import { BackendSeat } from "../wall/panes/backend_pane.ts";
import type { Seat } from "../wall/panes/pane.ts";
import { SessionSeat } from "../wall/panes/session_pane.ts";
import { areaOf } from "./arrangement.ts";
import { Help } from "./help.ts";
import { Picker } from "./picker/picker.ts";
import { Prompt } from "./prompt.ts";
import { startSearch } from "./scrollback/keys.ts";
import type { Wall } from "./wall.ts";

/** Cells for one press; a cell is about twice as tall as it is wide. */
const RESIZE_STEP: Record<Direction, number> = { beside: 2, stacked: 1 };

async function split(wall: Wall, direction: Direction): Promise<void> {
  const { model } = wall;
  const trial = addPane(model.tree, { host: "", session: "" }, model.focus, direction);
  if (!fits(trial, areaOf(wall.size))) throw new MuxError("no room for another pane");
  wall.zoom = false;
  if (wall.focused) await model.split(wall.focused, direction);
  else await birth(model, model.linkTo(socketHost()), "", direction);
}

function moveFocus(wall: Wall, side: Side): void {
  const { tiled } = wall.arrangement;
  const from = tiled.find((tile) => tile.key === wall.model.focus);
  const near = from ? neighbours(tiled, from, side).map((tile) => tile.key) : [];
  // Of several, the one used last, so that left and then right comes back.
  const key = wall.recent.findLast((key) => near.includes(key)) ?? near[0];
  if (key === undefined) return;
  wall.zoom = false;
  wall.setFocus(key);
}

function cycleFocus(wall: Wall, step: number): void {
  const keys = wall.keys;
  if (keys.length > 0) {
    wall.setFocus(keys.at((keys.indexOf(wall.model.focus) + step) % keys.length)!);
  }
}

function resize(wall: Wall, direction: Direction, sign: number): void {
  const change = { key: wall.model.focus, direction, cells: sign * RESIZE_STEP[direction] };
  const area = areaOf(wall.size);
  wall.zoom = false;
  wall.model.change((tree) => resizePane(tree, area, change));
}

function swap(wall: Wall, step: number): void {
  const { keys, model: { focus } } = wall;
  const other = keys.at((keys.indexOf(focus) + step) % keys.length) ?? focus;
  wall.model.change((tree) => swapPanes(tree, focus, other));
}

function jumpToMark(wall: Wall): void {
  const { keys, model } = wall, after = keys.indexOf(model.focus) + 1;
  const key = [...keys.slice(after), ...keys.slice(0, after)].find((key) =>
    model.seats.get(key)!.mark
  );
  if (key === undefined) wall.notify("no pane is marked");
  else wall.setFocus(key);
}

/** Keys that are still waiting may close the pane's scrollback, and then this opens another. */
function lookBack(wall: Wall, seat: Seat | undefined, searches: boolean): void {
  const closesPane = !wall.scrollbacks.has(seat!), back = wall.lookBack(seat);
  back?.step(
    () => searches && startSearch(true, closesPane)(back),
    () => lookBack(wall, seat, searches),
  );
}

function paste(wall: Wall): void {
  const seat = wall.focused, back = seat && wall.scrollbacks.get(seat);
  const pasteNow = (): void => {
    // A terminal pastes line ends as Enter.
    if (seat === wall.focused) wall.keyboard.paste(wall.copied.replaceAll("\n", "\r"), true, true);
    wall.keyboard.flush();
  };
  // The copy may still be on its way.
  if (back) back.step(pasteNow, pasteNow);
  else pasteNow();
}

function rename(wall: Wall): void {
  const seat = wall.focused;
  if (seat) wall.openPopup(new Prompt(wall, `Rename ${seat.name}`, (name) => seat.rename(name)));
}

function remove(wall: Wall): void {
  const seat = wall.focused;
  if (!seat) return;
  wall.zoom = false;
  wall.notify(
    `pane removed - the session ${
      seat instanceof BackendSeat ? "runs on" : "is still on its daemon"
    }`,
  );
  seat.removed();
  wall.model.leave(seat);
}

async function end(wall: Wall): Promise<void> {
  const seat = wall.focused;
  if (seat instanceof BackendSeat) return seat.end();
  if (!(seat instanceof SessionSeat)) return;
  const connection = seat.link.connection;
  if (!connection) throw new MuxError("nothing ended - the host is unreachable");
  await wall.paneEnder.press(
    seat.key,
    connection,
    seat.name,
    seat.attachment?.channel,
  );
}

/** An error that a handler throws becomes a notice. */
export const HANDLERS: Record<Action, (wall: Wall) => void | Promise<void>> = {
  detach: (wall) => wall.quit(0),
  split_beside: (wall) => split(wall, "beside"),
  split_below: (wall) => split(wall, "stacked"),
  focus_left: (wall) => moveFocus(wall, "left"),
  focus_down: (wall) => moveFocus(wall, "down"),
  focus_up: (wall) => moveFocus(wall, "up"),
  focus_right: (wall) => moveFocus(wall, "right"),
  focus_next: (wall) => cycleFocus(wall, 1),
  focus_previous: (wall) => cycleFocus(wall, -1),
  wider: (wall) => resize(wall, "beside", 1),
  narrower: (wall) => resize(wall, "beside", -1),
  taller: (wall) => resize(wall, "stacked", 1),
  shorter: (wall) => resize(wall, "stacked", -1),
  zoom: (wall) => {
    wall.zoom = !wall.arrangement.zoomed;
    wall.arranged();
  },
  swap_previous: (wall) => swap(wall, -1),
  swap_next: (wall) => swap(wall, 1),
  even: (wall) => wall.model.change(evenOut),
  attention: jumpToMark,
  scroll: (wall) => lookBack(wall, wall.focused, false),
  search: (wall) => lookBack(wall, wall.focused, true),
  paste,
  rename,
  picker: (wall) => wall.openPopup(new Picker(wall)),
  remove,
  end,
  help: (wall) => wall.openPopup(new Help(wall)),
};
