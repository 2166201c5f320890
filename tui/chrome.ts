/** What the wall says about its panes: labels, cards and notices. */

import type { Rect } from "../state/geometry.ts";
import { hostLabel } from "../state/host.ts";
import { drawText, widthOf } from "../term/painting/text.ts";
import { Row } from "../term/screen/row.ts";
import type { Seat } from "../wall/panes/pane.ts";
import { areaOf } from "./arrangement.ts";
import { centred, type Layer } from "./layer.ts";
import type { Label } from "./rails.ts";
import type { Wall } from "./wall.ts";

/** Below this a card has no room for its border. */
const BORDERED_CARD = { cols: 24, rows: 7 };
const WIDEST_CARD = 72;

/** Every pane's label, by key. */
export function labelsOf(wall: Wall): Map<string, Label> {
  const { model, keys, arrangement: { shown, zoomed } } = wall;
  const hidden = zoomed ? 0 : keys.length - shown.length;
  return new Map(keys.map((key, index) => {
    const seat = model.seats.get(key)!, focused = key === model.focus;
    const tags = [
      wall.scrollbacks.get(seat)?.tag,
      focused && zoomed && "zoom",
      focused && hidden > 0 && `${hidden} hidden`,
      focused && wall.isFirstRun && `${wall.describeChord("help")} for help`,
    ].filter((tag) => typeof tag === "string");
    const { name: session, state, mark } = seat;
    const words = { mark: mark?.kind ?? "", title: mark?.text || seat.title };
    return [key, {
      number: index + 1,
      host: hostLabel(seat.host),
      session,
      state,
      ...words,
      tags,
      focused,
    }];
  }));
}

/** The card of a pane that is neither live nor connecting. */
export function cardOf(wall: Wall, seat: Seat, body: Rect): Layer | undefined {
  const { card } = seat, cols = Math.min(body.cols, WIDEST_CARD), { views } = wall.display;
  if (!card) return undefined;
  if (card.chooser) {
    return centred(
      views.render("Chooser", wall.choosers.viewOf(seat, card, body.rows), cols),
      body,
    );
  }
  const { heading, detail, enter } = card;
  const hints: [string, string][] = [
    [seat.state === "unreachable" ? wall.describeChord("remove") : "x", "removes the pane"],
  ];
  if (enter) hints.unshift(["Enter", enter]);
  const bare = body.cols < BORDERED_CARD.cols || body.rows < BORDERED_CARD.rows;
  return centred(views.render("Card", { heading, detail, hints, bare }, cols), body);
}

/** The line of a wall with no panes. */
export function emptyWallLayer(wall: Wall): Layer {
  const hint = `${wall.describeChord("picker")} picks a session, ${
    wall.describeChord("detach")
  } leaves.`;
  return centred(
    wall.display.views.render("EmptyWall", { hint }, wall.size.cols),
    areaOf(wall.size),
  );
}

/** At the foot of the focused pane, spreading past it rather than breaking while it can. */
export function noticeLayer(wall: Wall, notice: string): Layer {
  const { size, theme, focusedTile } = wall;
  const text = notice.startsWith("[") ? notice : `[${notice}]`;
  const area = focusedTile && !wall.popup ? focusedTile : areaOf(size);
  const cols = Math.min(widthOf(text), size.cols), bottom = area.y + area.rows;
  const lines = [new Row(cols)];
  let x = 0;
  for (const char of text) {
    if (x + widthOf(char) > cols) {
      if (lines.length === bottom) break;
      lines.push(new Row(cols));
      x = 0;
    }
    x = drawText(lines.at(-1)!, x, cols, char, theme.notice);
  }
  const rows = lines.length;
  return { x: Math.min(area.x, size.cols - cols), y: bottom - rows, cols, rows, lines };
}
