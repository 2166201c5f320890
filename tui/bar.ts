/** The bar: the tabs from the left, and from the right the mode, hosts in trouble and key hints. */

import type { Rect } from "../state/layout/geometry.ts";
import { drawText, fit, widthOf } from "../term/painting/text.ts";
import { BOLD, COLOUR_MASK, INVERSE, NO_EXTRA, type Pen } from "../term/screen/cell.ts";
import { blankRows, Row } from "../term/screen/row.ts";
import type { Hint } from "../wall/config/key_list.ts";
import type { Theme } from "../wall/config/theme.ts";
import { commandInput } from "../wall/input/viewer_input.ts";
import { TROUBLED } from "../wall/panes/status.ts";
import type { StyledRun } from "../wall/tmux/styles.ts";
import type { BarView } from "../wall/viewer/scene.ts";
import {
  type ClickTarget,
  drawParts,
  type Layer,
  type Overlay,
  type Part,
  widthOfParts,
} from "./layer.ts";

/** A newcomer needs the first hints more than the names of covered panes. */
const HINTS_KEPT = 4;
const LONGEST_TAB_NAME = 20;
const SCROLLBACK_HINTS: Hint[] = [["q", "leave"], ["v", "select"], ["y", "copy"], ["?", "search"]];

interface Item {
  parts: Part[];
  target?: Pick<ClickTarget, "input" | "tab">;
}

function widthOfItems(items: readonly Item[]): number {
  return widthOfParts(items.flatMap(({ parts }) => parts));
}

function inverted(pen: Pen): Pen {
  return { ...pen, fg: pen.fg | INVERSE };
}

function partsOf(runs: readonly StyledRun[]): Part[] {
  return runs.map(({ text, fg, bg }) => [text, { fg, bg, extra: NO_EXTRA }]);
}

function tabItem(
  { id, number, name, isCurrent, flag, isTroubled, guests }: BarView["tabs"][0],
  theme: Theme,
  styled?: StyledRun[],
): Item {
  const pen = isCurrent ? inverted(theme.focus) : theme.label, text = fit(name, LONGEST_TAB_NAME);
  const parts: Part[] = styled
    ? partsOf(styled)
    : [[` ${number} `, isCurrent ? pen : theme.rail], [`${text} `, pen]];
  if (guests !== undefined) parts.push([`[shared: ${guests}]`, theme.notice], [" ", theme.label]);
  if (flag) parts.push([`[${flag}]`, theme.attention], [" ", theme.label]);
  else if (isTroubled) parts.push(["! ", isCurrent ? pen : theme.trouble]);
  return { parts, target: { input: commandInput("tab", { tab: `@${id}` }), tab: { id, number } } };
}

/** As many tabs as fit in `cols`, around the current one. A count stands for those left out on each side. */
function tabItems({ tabs, styled }: BarView, cols: number, theme: Theme): Item[] {
  const items = tabs.map((tab, index) => tabItem(tab, theme, styled?.tabs[index]));
  const current = Math.max(0, tabs.findIndex(({ isCurrent }) => isCurrent));
  const rest = (others: BarView["tabs"], text: string, nearest: number): Item[] => {
    const wanting = others.find(({ flag }) => flag), tab = `@${(wanting ?? tabs[nearest])?.id}`;
    const parts: Part[] = [[
      wanting ? `${text}! ` : `${text} `,
      wanting ? theme.attention : theme.rail,
    ]];
    return others.length > 0 ? [{ parts, target: { input: commandInput("tab", { tab }) } }] : [];
  };
  for (let from = 0, to = items.length;;) {
    const shown = [
      ...rest(tabs.slice(0, from), ` +${from}`, from - 1),
      ...items.slice(from, to),
      ...rest(tabs.slice(to), ` +${items.length - to}`, to),
    ];
    if (to - from <= 1 || widthOfItems(shown) <= cols) return shown;
    if (current - from > to - 1 - current) from++;
    else to--;
  }
}

function coveredItems({ covered }: BarView, theme: Theme): Item[] {
  return covered.map(({ number, label, flag, state }) => ({
    parts: [
      [`│ ${number} ${label}`, theme.rail],
      ...flag ? [[" ", theme.label], [`[${flag}]`, theme.attention]] as const : [],
      ...TROUBLED.includes(state) ? [[` [${state}]`, theme.trouble] as const] : [],
      [" ", theme.label],
    ],
    target: { input: commandInput("pane_number", { number }) },
  }));
}

function hintParts([key, does]: Hint, theme: Theme): Part[] {
  return [[` ${key}`, { ...theme.label, fg: theme.label.fg | BOLD }], [` ${does} `, theme.rail]];
}

/** The first item leads in to the others, and is no use without them. */
function hintItems({ mode, prefix, hints }: BarView, theme: Theme): Item[] {
  if (mode === "scrollback") {
    return [
      { parts: [[" SCROLLBACK ", theme.notice]] },
      ...SCROLLBACK_HINTS.map((hint) => ({ parts: hintParts(hint, theme) })),
    ];
  }
  const lead: Part[] = mode === "prefix"
    ? [[` ${prefix} … `, inverted(theme.focus)]]
    : [[` ${prefix}`, theme.label], [" + ", theme.rail]];
  return [
    { parts: lead },
    ...hints.map(({ key, does, command }) => ({
      parts: hintParts([key, does], theme),
      target: { input: commandInput(command) },
    })),
  ];
}

function statusItems(
  { mode, troubles, waiting: { count, flag, key } }: BarView,
  theme: Theme,
): Item[] {
  const hosts = troubles.length > 2 ? `${troubles.length} hosts` : fit(troubles.join(", "), 24);
  const waiting: Part[] = [[
    ` ${count} waiting${flag === "blocked" ? "!" : ""} `,
    inverted(theme.attention),
  ], [` ${key} `, theme.attention]];
  return [
    ...count > 0 ? [{ parts: waiting, target: { input: commandInput("inbox") } }] : [],
    ...hosts
      ? [{
        parts: [[` ${hosts} unreachable `, theme.trouble] as const],
        target: { input: commandInput("picker") },
      }]
      : [],
    ...mode === "broadcast" ? [{ parts: [[" BROADCAST ", theme.broadcast] as const] }] : [],
  ];
}

/** The longest start of `items` that fits in `cols`. */
function fitting(items: readonly Item[], cols: number): Item[] {
  return items.filter((_, index) => widthOfItems(items.slice(0, index + 1)) <= cols);
}

/** As much of `runs` as fits in `cols`. */
function clipped(runs: readonly StyledRun[], cols: number): Part[] {
  return partsOf(runs).flatMap(([text, pen]): Part[] => {
    const room = cols;
    cols -= widthOf(text);
    return room > 0 ? [[fit(text, room), pen]] : [];
  });
}

/** The bar, on row `y` of a terminal `cols` wide. */
export function barOverlay(bar: BarView, y: number, cols: number, theme: Theme): Overlay {
  const status = statusItems(bar, theme), hints = hintItems(bar, theme);
  const room = cols - widthOfItems(status),
    mode = bar.mode === "prefix" || bar.mode === "scrollback" ? hints.slice(0, 1) : [];
  const { left, right: styledRight, style } = bar.styled ?? {};
  const name: Item[] = left
    ? [{ parts: clipped(left, room >> 1), target: { input: commandInput("workspace") } }]
    : bar.workspace === ""
    ? []
    : [{
      parts: [[` ${fit(bar.workspace, Math.min(LONGEST_TAB_NAME, cols >> 2))} `, theme.focus], [
        "│",
        theme.rail,
      ]],
      target: { input: commandInput("workspace") },
    }];
  const tabs = [...name, ...tabItems(bar, room - widthOfItems([...mode, ...name]), theme)],
    afterTabs = room - widthOfItems(tabs);
  const covered = coveredItems(bar, theme),
    forCovered = afterTabs - widthOfItems(hints.slice(0, 1 + HINTS_KEPT));
  const wanting = covered.filter((_, index) => bar.covered[index].flag);
  const listed = widthOfItems(covered) <= forCovered
    ? covered
    : fitting(wanting, afterTabs - widthOfItems(mode));
  const forHints = afterTabs - widthOfItems(listed), first = fitting(hints, forHints);
  // With room for few, the one that leads to all the others is among them.
  const help = hints[1 + bar.hints.findIndex(({ command }) => command === "help")];
  const shown = first.includes(help) || bar.mode === "scrollback"
    ? first
    : fitting([...first.slice(0, Math.max(1, first.length - 1)), help], forHints);
  const own = styledRight &&
    [{ parts: clipped(styledRight, forHints - widthOfItems(mode)) }];
  const right = [
    ...status,
    ...own && bar.mode !== "scrollback" ? [...mode, ...own] : shown.length > 1 ? shown : mode,
  ];

  const line = new Row(cols), targets: ClickTarget[] = [{ x: 0, y, cols, rows: 1 }];
  const place = (items: readonly Item[], x: number): void => {
    for (const { parts, target } of items) {
      // mux's own parts take the bar's colours, where they have none.
      const onBar = (
        [text, pen]: Part,
      ): Part => [
        text,
        !style || pen.fg & INVERSE ? pen : {
          ...pen,
          fg: pen.fg & COLOUR_MASK ? pen.fg : pen.fg | style.fg,
          bg: pen.bg || style.bg,
        },
      ];
      const end = drawParts(line, x, cols, parts.map(onBar));
      targets.push({ x, y, cols: end - x, rows: 1, ...target });
      x = end;
    }
  };
  if (style) drawParts(line, 0, cols, partsOf([{ ...style, text: " ".repeat(cols) }]));
  place([...tabs, ...listed], 0);
  place(right, Math.max(0, cols - widthOfItems(right)));
  return { layers: [{ x: 0, y, cols, rows: 1, lines: [line] }], targets };
}

/** What can follow the prefix, in columns at the foot of `area`. It is drawn without Ink, so at once. */
export function keysLayer(keys: readonly Hint[], area: Rect, theme: Theme): Layer {
  const width = 26,
    across = Math.max(1, Math.floor(area.cols / width)),
    step = Math.floor(area.cols / across);
  const down = Math.max(0, Math.min(Math.ceil(keys.length / across), area.rows - 2));
  const lines = blankRows(area.cols, down + 1);
  drawText(lines[0], 0, area.cols, "─".repeat(area.cols), theme.focus);
  keys.slice(0, across * down).forEach(([names, does], index) => {
    const x = Math.floor(index / down) * step, [key] = names.split(" ");
    const parts = hintParts([key, fit(does, step - widthOf(key) - 3)], {
      ...theme,
      rail: theme.label,
      label: theme.focus,
    });
    drawParts(lines[1 + index % down], x, x + step, parts);
  });
  return { ...area, y: area.y + area.rows - lines.length, rows: lines.length, lines };
}
