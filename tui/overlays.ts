/** Popups, cards and notices as layers, with the places where a click means something. */

import type { Rect } from "../state/layout/geometry.ts";
import { parseKey } from "../term/input/keys.ts";
import { drawText, widthOf } from "../term/painting/text.ts";
import { BOLD, plainPen, type Size } from "../term/screen/cell.ts";
import { Row } from "../term/screen/row.ts";
import type { ScreenSource } from "../term/sync/screen_sync.ts";
import type { Hint } from "../wall/config/key_list.ts";
import type { Theme } from "../wall/config/theme.ts";
import { KEY_COLUMN_WIDTH, keyColumns } from "../wall/dialogs/help.ts";
import type { ViewerInput } from "../wall/input/viewer_input.ts";
import type { CardView, PaneView } from "../wall/viewer/scene.ts";
import type { ListRow, PopupView } from "../wall/widgets/popup.ts";
import {
  box,
  centred,
  type ClickTarget,
  drawParts,
  type Layer,
  type Overlay,
  type Part,
} from "./layer.ts";
import type { Views } from "./views.ts";

/** Holds a host key's fingerprint on one line. */
const WIDEST_DIALOG = 88;
const WIDEST_MENU = 110;
const TALLEST_MENU = 14;
const TALLEST_PREVIEW = 24;
/** Below this a card has no room for its border. */
const BORDERED_CARD: Size = { cols: 24, rows: 7 };
const WIDEST_CARD = 72;
/** A list's border, title, field and footer. */
const LIST_CHROME = 5;
/** A chooser's border, title, two lines of trouble and footer. */
const CHOOSER_CHROME = 6;
const HINT_GAP = " · ";

function footerOf(hints: readonly Hint[]): string {
  return hints.map((hint) => hint.join(" ").trim()).join(HINT_GAP);
}

function pressing(name: string): ViewerInput | undefined {
  const key = parseKey(name);
  return key && { kind: "key", key };
}

/** A framed `layer`, which swallows clicks but for those on the hints in its footer. */
function framed(layer: Layer, hints: readonly Hint[]): Overlay {
  let x = layer.x + 2;
  const keys = hints.map((hint): ClickTarget => {
    const cols = widthOf(footerOf([hint])),
      target = { x, y: layer.y + layer.rows - 2, cols, rows: 1 };
    x += cols + HINT_GAP.length;
    return { ...target, input: pressing(hint[0]) };
  });
  return { layers: [layer], targets: [layer, ...keys] };
}

/** The `room` rows around `selected`, and the index of the first. */
function windowOf<R extends ListRow>(
  rows: readonly R[],
  selected: number,
  room: number,
): { top: number; position: string; rows: ListRow[]; selected: number } {
  const top = Math.max(0, Math.min(selected - (room >> 1), rows.length - room));
  return {
    top,
    position: rows.length > room ? `${selected + 1}/${rows.length}` : "",
    rows: rows.slice(top, top + room).map(({ label, notes, flag }) => ({ label, notes, flag })),
    selected: selected - top,
  };
}

/** What is needed to lay overlays out. */
export interface Canvas {
  views: Views;
  theme: Theme;
  size: Size;
}

function listOverlay(
  view: PopupView & { kind: "list" },
  screen: ScreenSource | undefined,
  { views, theme, size }: Canvas,
): Overlay {
  const { title, field, hints, empty, fills, hasPreview } = view;
  const cols = fills
    ? size.cols
    : Math.min(size.cols, Math.max(40, Math.min(size.cols - 6, WIDEST_MENU)));
  const height = fills || size.rows < 20 ? size.rows : size.rows - 3;
  const share = Math.max(
    1,
    (hasPreview ? Math.ceil(height * (fills ? 0.5 : 0.6)) : height - 1) - LIST_CHROME,
  );
  const room = fills ? share : Math.min(share, TALLEST_MENU),
    { top, ...shown } = windowOf(view.rows, view.selected, room);
  const props = {
    ...shown,
    title,
    empty,
    field: field && field.label + field.text,
    footer: footerOf(hints),
    height: fills ? 0 : room,
  };
  const lines = views.render("List", props, cols), rows = Math.min(lines.length, size.rows);
  const below = !hasPreview || rows === 0
    ? 0
    : fills
    ? size.rows - rows
    : Math.min(height - rows, TALLEST_PREVIEW);
  const list = {
    x: size.cols - cols >> 1,
    y: fills ? 0 : Math.max(0, size.rows - 1 - rows - below >> 1),
    cols,
    rows,
    lines,
  };
  const { layers, targets } = framed(list, hints), firstRow = list.y + (field ? 3 : 2);
  shown.rows.forEach((_, i) =>
    targets.push({ ...list, y: firstRow + i, rows: 1, input: { kind: "pick", index: top + i } })
  );

  let preview: Rect = { ...list, y: list.y + rows, rows: below };
  targets.push(preview);
  if (!fills && below > 2) {
    layers.push(box(preview, theme.rail));
    preview = { x: preview.x + 1, y: preview.y + 1, cols: cols - 2, rows: below - 2 };
  }
  // It ends no earlier than the cursor.
  layers.push({
    ...preview,
    lines: screen?.lines.slice(Math.max(0, screen.y + 1 - preview.rows)) ?? [],
  });
  return { layers, targets };
}

function ownOverlay(view: PopupView, screen: ScreenSource | undefined, canvas: Canvas): Overlay {
  if (view.kind === "list") return listOverlay(view, screen, canvas);
  const { views, size } = canvas, { title, hints, field } = view, footer = footerOf(hints);
  const whole = { x: 0, y: 0, ...size };
  if (view.kind === "dialog") {
    const props = { title, lines: view.lines, field: field && field.label + field.text, footer };
    // If it is too tall, its end is what shows.
    return framed(
      centred(
        views.render("Dialog", props, Math.min(size.cols, WIDEST_DIALOG)).slice(-size.rows),
        whole,
      ),
      hints,
    );
  }
  const { entries, top } = view, { across, down, room } = keyColumns(entries.length, size);
  const columns = Array.from(
    { length: across },
    (_, i) => entries.slice(i * down, (i + 1) * down).slice(top, top + room),
  );
  return framed(
    centred(
      views.render("KeyList", { title, columns, width: KEY_COLUMN_WIDTH, footer }, size.cols),
      whole,
    ),
    hints,
  );
}

/** A popup, with `screen` in its preview. A click outside closes it, unless it waits for an answer. */
export function popupOverlay(
  view: PopupView,
  screen: ScreenSource | undefined,
  canvas: Canvas,
): Overlay {
  const { layers, targets } = ownOverlay(view, screen, canvas);
  const input = view.kind === "dialog" ? undefined : pressing("Escape");
  return { layers, targets: [{ x: 0, y: 0, ...canvas.size, input }, ...targets] };
}

/** The card of a pane that is neither live nor connecting. */
export function cardOverlay(
  { id, body }: PaneView,
  card: CardView,
  views: Views,
  theme: Theme,
): Overlay {
  if (card.isFooter) return footerOverlay(id, body, card, theme);
  const { heading, detail, hints, chooser, takesEnter } = card,
    cols = Math.min(body.cols, WIDEST_CARD);
  if (!chooser) {
    const bare = body.cols < BORDERED_CARD.cols || body.rows < BORDERED_CARD.rows;
    const layer = centred(views.render("Card", { heading, detail, hints, bare }, cols), body);
    const y = layer.y + layer.lines.length - hints.length - (bare ? 0 : 1);
    return {
      layers: [layer],
      targets: takesEnter ? [{ ...layer, y, rows: 1, input: { kind: "card", pane: id } }] : [],
    };
  }
  const { top, ...shown } = windowOf(
    chooser.rows,
    chooser.selected,
    Math.max(1, body.rows - CHOOSER_CHROME),
  );
  const layer = centred(
    views.render(
      "Chooser",
      { ...shown, title: heading, trouble: detail, footer: footerOf(hints) },
      cols,
    ),
    body,
  );
  const firstRow = layer.y + layer.lines.length - 2 - shown.rows.length;
  const targets = shown.rows.map((_, i): ClickTarget => ({
    ...layer,
    y: firstRow + i,
    rows: 1,
    input: { kind: "card", pane: id, choice: { generation: chooser.generation, index: top + i } },
  }));
  return { layers: [layer], targets };
}

/** At the foot of `area`, spreading past it rather than breaking while it can. */
export function noticeLayer(notice: string, area: Rect, { size, theme }: Canvas): Layer {
  const text = notice.startsWith("[") ? notice : `[${notice}]`;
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

/** A card at the foot of a pane, which leaves the rest of it to be read. */
function footerOverlay(pane: number, body: Rect, card: CardView, theme: Theme): Overlay {
  const plain = plainPen(),
    bold = { ...plain, fg: BOLD },
    details = card.detail.split("\n").filter(Boolean);
  const rows: Part[][] = [
    [["╌".repeat(body.cols), theme.rail]],
    [[card.heading, theme.trouble]],
    ...details.flatMap((text) => wrap(text, body.cols)).slice(0, 6).map((
      text,
    ): Part[] => [[text, plain]]),
    card.hints.filter((_, i) =>
      i === 0 ||
      card.hints.slice(0, i + 1).map((hint) => hint.join(" ")).join("   ").length <= body.cols
    ).flatMap(([key, does]): Part[] => [[key, bold], [` ${does}   `, theme.rail]]),
  ];
  const lines = rows.slice(-body.rows).map((parts) => {
    const row = new Row(body.cols);
    drawParts(row, 0, body.cols, parts);
    return row;
  });
  const layer = { ...body, y: body.y + body.rows - lines.length, rows: lines.length, lines };
  const enter = {
    ...layer,
    y: body.y + body.rows - 1,
    rows: 1,
    cols: Math.min(body.cols, card.hints[0]?.join(" ").length ?? 0),
  };
  return {
    layers: [layer],
    targets: card.takesEnter ? [{ ...enter, input: { kind: "card", pane } }] : [],
  };
}

function wrap(text: string, cols: number): string[] {
  const lines = [""];
  for (const character of text) {
    if (widthOf(lines.at(-1) + character) > cols) lines.push("");
    lines[lines.length - 1] += character;
  }
  return lines;
}
