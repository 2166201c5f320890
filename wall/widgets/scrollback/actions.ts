/** What the keys of a scrollback can do. */

import { type ScrollbackAction } from "../../../state/scrollback_actions.ts";
import type { Point } from "../../../term/screen/cell.ts";
import {
  findCharacter,
  matchingBracket,
  nextWord,
  paragraphEdge,
  spaced,
  wordEdge,
} from "./motions.ts";
import type { Scrollback } from "./scrollback.ts";
import { Search } from "./search.ts";
import { endsOf, type SelectionKind } from "./selection.ts";
import type { ShellCommand } from "./shell_commands.ts";

/** `count` is undefined unless one was typed. */
export type Action = (back: Scrollback, count: number | undefined) => unknown;

/** Takes `motion` as many times as the count says, or until it leads no further. */
function repeated(motion: (back: Scrollback) => Point | Promise<Point>): Action {
  return async (back, count = 1) => {
    for (let left = count; left > 0; left--) {
      const { x, y } = back.cursor;
      back.moveTo(await motion(back));
      if (back.cursor.x === x && back.cursor.y === y) return;
    }
  };
}

function across(step: 1 | -1): Action {
  return repeated(({ cursor: { x, y }, pages }) => ({
    x: x + step * (pages.row(y)?.isTail(x + step) ? 2 : 1),
    y,
  }));
}

function down(step: 1 | -1): Action {
  return (back, count = 1) => back.moveTo({ x: back.cursor.x, y: back.cursor.y + step * count });
}

function page(screens: number): Action {
  return (back, count = 1) =>
    back.scroll(
      count * Math.sign(screens) * Math.ceil(Math.abs(screens) * back.owner.size().rows),
      true,
    );
}

function onScreen(fraction: number): Action {
  return (back) =>
    back.moveTo({ x: 0, y: back.top + Math.floor(fraction * (back.owner.size().rows - 1)) });
}

function toggle(kind: SelectionKind): Action {
  return (back) => back.select(back.selection?.kind === kind ? undefined : kind);
}

/** Opens the search line. With `closesScrollback`, cancelling it goes back to the live screen. */
export function startSearch(
  back: Scrollback,
  backward: boolean,
  closesScrollback = false,
): Promise<void> {
  back.search = new Search(backward, back.cursor, closesScrollback);
  back.owner.changed();
  return back.seek(back.cursor, backward);
}

function searchAgain(turns: boolean): Action {
  return async (back, count = 1) => {
    for (let left = Math.min(count, 100); left > 0 && back.search; left--) {
      await back.seek(back.cursor, back.search.backward !== turns);
    }
  };
}

function find(step: 1 | -1, stopsShort: boolean): Action {
  return (back, count = 1) => {
    back.typing.awaits = async (character) => {
      const sought = back.typing.sought = { character, step, stopsShort };
      back.moveTo(await findCharacter(back.rows, back.cursor, sought, count, false));
    };
  };
}

function findAgain(turn: 1 | -1): Action {
  return async (back, count = 1) => {
    const { sought } = back.typing;
    if (!sought) return;
    const step = sought.step === turn ? 1 : -1;
    back.moveTo(await findCharacter(back.rows, back.cursor, { ...sought, step }, count, true));
  };
}

/** Goes to a prompt, and puts that at the top so that its output shows. */
function toPrompt(
  step: 1 | -1,
  isWanted: (command: ShellCommand) => boolean,
  missing: string,
): Action {
  return async (back, count = 1) => {
    for (let left = count; left > 0; left--) {
      const { y } = back.cursor, commands = await back.commands.around(y);
      const found = commands[step > 0 ? "find" : "findLast"]((one) =>
        (one.prompt - y) * step > 0 && isWanted(one)
      );
      if (!found) {
        return left === count && back.owner.notify(commands.length > 0 ? missing : NO_MARKS);
      }
      back.top = Math.min(found.prompt, back.lastTop);
      back.moveTo({ x: 0, y: found.prompt });
    }
  };
}

const NO_MARKS = "this shell does not mark its prompts";

/** Selects the output of the command at the cursor. False, with a notice, if there is none. */
export async function selectOutput(back: Scrollback): Promise<boolean> {
  const ends = await back.commands.outputAt(back.cursor.y);
  if (ends) back.selectBetween(...ends);
  else {back.owner.notify(
      back.commands.known.length > 0 ? "that command printed nothing" : NO_MARKS,
    );}
  return ends !== undefined;
}

async function toTextEnd(back: Scrollback, short = 1): Promise<void> {
  back.moveTo({ x: ((await back.rows(back.cursor.y))?.textEnd() ?? 0) - short, y: back.cursor.y });
}

async function copyAndLeave(back: Scrollback): Promise<void> {
  await back.copy();
  back.close();
}

export const ACTIONS = {
  left: across(-1),
  right: across(1),
  up: down(-1),
  down: down(1),
  nextWord: repeated(({ rows, cursor }) => nextWord(rows, cursor)),
  previousWord: repeated(({ rows, cursor }) => wordEdge(rows, cursor, -1)),
  wordEnd: repeated(({ rows, cursor }) => wordEdge(rows, cursor, 1)),
  /** As emacs has it: just past the word. */
  pastWord: repeated(async ({ rows, cursor: { x, y } }) => {
    const end = await wordEdge(rows, { x: Math.max(0, x - 1), y }, 1);
    return { x: end.x + 1, y: end.y };
  }),
  nextSpaced: repeated(({ rows, cursor }) => nextWord(rows, cursor, spaced)),
  previousSpaced: repeated(({ rows, cursor }) => wordEdge(rows, cursor, -1, spaced)),
  spacedEnd: repeated(({ rows, cursor }) => wordEdge(rows, cursor, 1, spaced)),
  previousParagraph: repeated(({ rows, cursor }) => paragraphEdge(rows, cursor, -1)),
  nextParagraph: repeated(({ rows, cursor }) => paragraphEdge(rows, cursor, 1)),
  bracket: async (back) => back.moveTo(await matchingBracket(back.rows, back.cursor)),
  findRight: find(1, false),
  findLeft: find(-1, false),
  untilRight: find(1, true),
  untilLeft: find(-1, true),
  findAgain: findAgain(1),
  findBack: findAgain(-1),
  rowStart: (back) => back.moveTo({ x: 0, y: back.cursor.y }),
  async textStart(back): Promise<void> {
    const text = (await back.rows(back.cursor.y))?.text() ?? "";
    back.moveTo({ x: text.search(/\S/), y: back.cursor.y });
  },
  textEnd: (back) => toTextEnd(back),
  pastText: (back) => toTextEnd(back, 0),
  oldest: (back, count = 1) => back.moveTo({ x: 0, y: count - 1 }),
  newest: (back, count = Infinity) => back.moveTo({ x: 0, y: count - 1 }),
  top: onScreen(0),
  middle: onScreen(0.5),
  bottom: onScreen(1),
  lineUp: (back, count = 1) => back.scroll(-count, false),
  lineDown: (back, count = 1) => back.scroll(count, false),
  halfUp: page(-0.5),
  halfDown: page(0.5),
  pageUp: page(-1),
  pageDown: page(1),
  previousPrompt: toPrompt(-1, () => true, "no earlier prompt"),
  nextPrompt: toPrompt(1, () => true, "no later prompt"),
  previousFailure: toPrompt(-1, ({ status }) => Boolean(status), "no failed command just above"),
  nextFailure: toPrompt(1, ({ status }) => Boolean(status), "no failed command just below"),
  select: toggle("characters"),
  selectAfresh: (back) => back.selectBetween(back.cursor, back.cursor),
  selectLines: toggle("lines"),
  selectBlock: toggle("block"),
  selectOutput,
  otherEnd(back): void {
    const { selection } = back;
    if (selection) back.selectBetween(selection.head, selection.anchor, selection.kind);
  },
  unselect: (back) => back.select(undefined),
  copy: copyAndLeave,
  /** As emacs has it: without the character at the later end. */
  copyRegion(back): Promise<void> {
    const { selection } = back;
    if (selection?.kind === "characters") {
      const [start, end] = endsOf(selection);
      const isRowStart = end.x === 0 && end.y > start.y;
      back.selectBetween(
        start,
        isRowStart ? { x: Infinity, y: end.y - 1 } : { x: end.x - 1, y: end.y },
      );
    }
    return copyAndLeave(back);
  },
  async copyRest(back): Promise<void> {
    back.selectBetween(back.cursor, back.cursor);
    await toTextEnd(back);
    await copyAndLeave(back);
  },
  searchDown: (back) => startSearch(back, false),
  searchUp: (back) => startSearch(back, true),
  nextMatch: searchAgain(false),
  previousMatch: searchAgain(true),
  escape: (back) => back.selection ? back.select(undefined) : back.close(),
  leave: (back) => back.close(),
} satisfies Record<ScrollbackAction, Action>;
