/** What the wall's chords do on the page. Those that edit the layout are for a terminal. */

import type { Side } from "../../state/geometry.ts";
import { type Action, ACTIONS, type Bindings, describeKey } from "../../wall/input/bindings.ts";
import { find, make } from "./dom.ts";
import type { Page } from "./page.ts";
import type { Pane } from "./pane.ts";

type Handler = (page: Page, pane: Pane) => void;

/** Just across an edge, in hundredths of the wall. */
const STEP = 0.01;

function towards(side: Side): Handler {
  return (page, { tile: { place: from } }) => {
    const x = from.x + (side === "left" ? -STEP : side === "right" ? from.cols + STEP : STEP);
    const y = from.y + (side === "up" ? -STEP : side === "down" ? from.rows + STEP : STEP);
    page.focus(
      page.ordered.find(({ tile: { place } }) =>
        x >= place.x && x < place.x + place.cols && y >= place.y && y < place.y + place.rows
      ),
    );
  };
}

function along(step: number): Handler {
  return (page, pane) => {
    const { ordered } = page;
    page.focus(ordered.at((ordered.indexOf(pane) + step) % ordered.length));
  };
}

export const HANDLERS: Partial<Record<Action, Handler>> = {
  split_beside: (page, pane) => page.addBeside(pane),
  focus_left: towards("left"),
  focus_down: towards("down"),
  focus_up: towards("up"),
  focus_right: towards("right"),
  focus_next: along(1),
  focus_previous: along(-1),
  zoom: (page) => page.toggleZoom(),
  attention: (page) => page.focus(page.ordered.find(({ tile }) => tile.mark)),
  scroll: (_, pane) => pane.scrollByScreens(-1),
  picker: () => find("#switcher [aria-current=true]").focus(),
  help: (page) => showHelp(page.bindings),
};

/** Where the page does something other than a terminal does. */
const OWN_HELP: Partial<Record<Action, string>> = {
  picker: "go to the top bar; Escape returns",
  scroll: "scroll back; Escape returns",
};

/** Opens the list of keys. */
export function showHelp({ prefix, actions }: Bindings): void {
  const chord = (keys: string[]): string =>
    `${describeKey(prefix)} ${keys.map(describeKey).join(" or ")}`;
  const rows = (Object.keys(HANDLERS) as Action[]).flatMap((action) => {
    const keys = [...actions].filter(([, bound]) => bound === action).map(([key]) => key);
    const help = OWN_HELP[action] ?? ACTIONS[action].help;
    return keys.length > 0 ? [[chord(keys), help]] : [];
  });
  rows.push(
    [chord(["1-9"]), "pane by number"],
    ["Shift-PageUp", "scroll back"],
    ["Ctrl-Shift-C", "copy; so does selecting"],
    ["Ctrl-Shift-V", "paste"],
  );
  find("#help dl").replaceChildren(
    ...rows.flatMap(([keys, help]) => [make("dt", keys), make("dd", help)]),
  );
  find<HTMLDialogElement>("#help").showModal();
}
