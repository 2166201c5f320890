/** The keys of a pane that is looking back. */

import { formatKey, type Key } from "../../term/input/keys.ts";
import { cancels, editLine, pasteInto } from "../input/line_edit.ts";
import { nextWord, wordEdge } from "./motions.ts";
import type { Scrollback } from "./scrollback.ts";
import { Search } from "./search.ts";
import type { SelectionKind } from "./selection.ts";

type Command = (back: Scrollback) => unknown;

function move(across: number, down: number): Command {
  return (back) => {
    const { x, y } = back.cursor;
    const overTail = across !== 0 && back.pages.row(y)?.isTail(x + across);
    back.moveTo({ x: x + across * (overTail ? 2 : 1), y: y + down });
  };
}

function page(screens: number): Command {
  return (back) =>
    back.scroll(Math.sign(screens) * Math.ceil(Math.abs(screens) * back.owner.size().rows), true);
}

function onScreen(fraction: number): Command {
  return (back) =>
    back.moveTo({ x: 0, y: back.top + Math.floor(fraction * (back.owner.size().rows - 1)) });
}

function toggle(kind: SelectionKind): Command {
  return (back) => back.select(back.selection?.kind === kind ? undefined : kind);
}

/** Opens the search line. With `closesPane`, cancelling it goes back to the live screen. */
export function startSearch(backward: boolean, closesPane = false): Command {
  return (back) => {
    back.search = new Search(backward, back.cursor, closesPane);
    back.owner.changed();
    return back.seek(back.cursor, backward);
  };
}

async function toTextStart(back: Scrollback): Promise<void> {
  const text = (await back.rows(back.cursor.y))?.text() ?? "";
  back.moveTo({ x: text.search(/\S/), y: back.cursor.y });
}

async function toTextEnd(back: Scrollback): Promise<void> {
  back.moveTo({ x: ((await back.rows(back.cursor.y))?.textEnd() ?? 0) - 1, y: back.cursor.y });
}

function escape(back: Scrollback): void {
  if (back.selection) back.select(undefined);
  else back.close();
}

const TABLE: readonly [keys: string, command: Command][] = [
  ["h Left", move(-1, 0)],
  ["l Right", move(1, 0)],
  ["k Up", move(0, -1)],
  ["j Down", move(0, 1)],
  ["w", async (back) => back.moveTo(await nextWord(back.rows, back.cursor))],
  ["b", async (back) => back.moveTo(await wordEdge(back.rows, back.cursor, -1))],
  ["e", async (back) => back.moveTo(await wordEdge(back.rows, back.cursor, 1))],
  ["0 Home", (back) => back.moveTo({ x: 0, y: back.cursor.y })],
  ["^", toTextStart],
  ["$ End", toTextEnd],
  ["g", (back) => back.moveTo({ x: 0, y: 0 })],
  ["G", (back) => back.moveTo({ x: 0, y: Infinity })],
  ["H", onScreen(0)],
  ["M", onScreen(0.5)],
  ["L", onScreen(1)],
  ["C-y K", (back) => back.scroll(-1, false)],
  ["C-e J", (back) => back.scroll(1, false)],
  ["C-u", page(-0.5)],
  ["C-d", page(0.5)],
  ["C-b PageUp S-PageUp", page(-1)],
  ["C-f PageDown S-PageDown", page(1)],
  ["v Space", toggle("characters")],
  ["V", toggle("lines")],
  ["C-v", toggle("block")],
  ["y Enter", (back) => back.copy().then(() => back.close())],
  ["/", startSearch(false)],
  ["?", startSearch(true)],
  ["n", (back) => back.search && back.seek(back.cursor, back.search.backward)],
  ["N", (back) => back.search && back.seek(back.cursor, !back.search.backward)],
  ["Escape", escape],
  ["q C-c", (back) => back.close()],
];

const COMMANDS = new Map(
  TABLE.flatMap(([keys, command]) => keys.split(" ").map((key) => [key, command])),
);

/** Changes the pattern now, and searches after any further keys that are already waiting. */
function retype(back: Scrollback, search: Search, pattern: string): void {
  search.pattern = pattern;
  search.stale = true;
  back.step(() => settle(back, search));
}

async function settle(back: Scrollback, search: Search): Promise<void> {
  if (!search.stale || back.search !== search) return;
  search.stale = false;
  await back.seek(search.origin, search.backward);
}

function typeInSearch(back: Scrollback, search: Search, key: Key): unknown {
  const name = formatKey(key);
  if (cancels(key)) {
    back.search = undefined;
    return search.closesPane ? back.close() : back.moveTo(search.origin);
  }
  if (name === "Up" || name === "Down") return back.seek(back.cursor, name === "Up");
  if (name !== "Enter") return retype(back, search, editLine(search.pattern, key));
  search.typing = false;
  return settle(back, search);
}

/** Carries out `key`, after those before it, or hands it back if they closed the scrollback. */
export function pressInScrollback(back: Scrollback, key: Key, handBack: () => void): void {
  const name = formatKey(key);
  const press = (): unknown => {
    // Whoever has only used the wheel has not asked for these keys, and is typing at the prompt.
    if (back.transient && !/^(S-)?Page|^Escape$/.test(name)) return back.close(), handBack();
    return back.search?.typing ? typeInSearch(back, back.search, key) : COMMANDS.get(name)?.(back);
  };
  back.step(press, handBack);
}

/** A paste is text for the search line, or nothing. */
export function pasteInScrollback(back: Scrollback, text: string): void {
  back.step(() =>
    back.search?.typing && retype(back, back.search, pasteInto(back.search.pattern, text))
  );
}
