/** The keys of a pane that is looking back. */

import type { Config } from "../../../state/config.ts";
import { SCROLLBACK_ACTIONS, settingFor } from "../../../state/scrollback_actions.ts";
import { MuxError } from "../../../system/errors.ts";
import { byPlace, formatKey, type Key, parseKey, textOf } from "../../../term/input/keys.ts";
import { cancels, editLine, pasteInto } from "../line_edit.ts";
import { type Action, ACTIONS } from "./actions.ts";
import type { Hints } from "./hints.ts";
import type { Scrollback } from "./scrollback.ts";
import type { Search } from "./search.ts";

const MAX_COUNT = 1_000_000;

type Bindings = Partial<Record<keyof typeof ACTIONS, string>>;

// deno-fmt-ignore
const SHARED: Bindings = {
  left: "Left", right: "Right", up: "Up", down: "Down", rowStart: "Home", textEnd: "End",
  pageUp: "PageUp S-PageUp", pageDown: "PageDown S-PageDown", lineUp: "C-Up", lineDown: "C-Down",
  findRight: "f", findLeft: "F", untilRight: "t", untilLeft: "T", findAgain: ";", findBack: ",",
  previousPrompt: "[", nextPrompt: "]", previousFailure: "(", nextFailure: ")", selectOutput: "O",
  nextMatch: "n", previousMatch: "N", copy: "Enter", escape: "Escape", leave: "q C-c",
};

// deno-fmt-ignore
const VI: Bindings = {
  left: "h", right: "l", up: "k", down: "j", nextWord: "w", previousWord: "b", wordEnd: "e",
  nextSpaced: "W", previousSpaced: "B", spacedEnd: "E", previousParagraph: "{", nextParagraph: "}",
  bracket: "%", rowStart: "0", textStart: "^", textEnd: "$", oldest: "g", newest: "G",
  top: "H", middle: "M", bottom: "L", lineUp: "C-y K", lineDown: "C-e J", halfUp: "C-u",
  halfDown: "C-d", pageUp: "C-b", pageDown: "C-f", select: "v Space", selectLines: "V",
  selectBlock: "C-v", otherEnd: "o", copy: "y", copyRest: "D", searchDown: "/", searchUp: "?",
};

// deno-fmt-ignore
const EMACS: Bindings = {
  left: "C-b", right: "C-f", up: "C-p", down: "C-n", pastWord: "M-f", previousWord: "M-b",
  previousParagraph: "M-{", nextParagraph: "M-}", bracket: "C-M-f C-M-b", rowStart: "C-a",
  textStart: "M-m", pastText: "C-e", oldest: "M-<", newest: "M->", top: "M-R", middle: "M-r",
  halfUp: "M-Up", halfDown: "M-Down", pageUp: "M-v", pageDown: "C-v Space", selectAfresh: "C-Space",
  selectBlock: "R", otherEnd: "C-x", unselect: "C-g", copyRegion: "M-w C-w", copyRest: "C-k",
  searchDown: "C-s", searchUp: "C-r",
};

function actionFor(name: string, { copy_keys, scrollback_keys }: Config): Action | undefined {
  const own = SCROLLBACK_ACTIONS.map((
    action,
  ): [string, string] => [action, scrollback_keys.get(settingFor(action))?.join(" ") ?? ""]);
  const bindings = [
    ...own.filter(([, keys]) => keys !== ""),
    ...[SHARED, copy_keys === "emacs" ? EMACS : VI].flatMap(Object.entries<string>),
  ];
  const [action] = bindings.find(([, keys]) => keys.split(" ").includes(name)) ?? [];
  return ACTIONS[action as keyof typeof ACTIONS];
}

function act(back: Scrollback, key: Key): unknown {
  const { typing } = back, { count, awaits } = typing, name = formatKey(byPlace(key));
  const digit = /^(?:M-)?(\d)$/.exec(name)?.[1];
  typing.count = typing.awaits = undefined;
  if (awaits) return textOf(key) !== "" && awaits(textOf(key));
  if (digit === undefined || (digit === "0" && count === undefined)) {
    const isCancelled = count !== undefined && name === "Escape";
    return !isCancelled && actionFor(name, back.owner.keys())?.(back, count);
  }
  typing.count = Math.min(10 * (count ?? 0) + Number(digit), MAX_COUNT);
}

/** A capital pastes what a small letter only copies. */
function pickHint(back: Scrollback, hints: Hints, key: Key): void {
  const letter = textOf(byPlace(key));
  if (cancels(key) || letter === "q") return back.close();
  const text = letter === "" ? undefined : hints.type(letter.toLowerCase());
  if (text === undefined) return;
  back.owner.copy(text);
  back.close();
  if (letter !== letter.toLowerCase()) back.owner.paste(text);
}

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
    return search.closesScrollback ? back.close() : back.moveTo(search.origin);
  }
  if (/^(Up|Down|C-[rs])$/.test(name)) {
    return back.seek(back.cursor, name === "Up" || name === "C-r");
  }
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
    if (back.hints) return pickHint(back, back.hints, key);
    return back.search?.typing ? typeInSearch(back, back.search, key) : act(back, key);
  };
  back.step(press, handBack);
}

/** Carries out each of `words`: an action as the config spells it, or a key. Resolves when they are done. */
export async function driveScrollback(back: Scrollback, words: readonly string[]): Promise<void> {
  for (const word of words) {
    const action = SCROLLBACK_ACTIONS.find((one) => settingFor(one) === word), key = parseKey(word);
    if (action) back.step(() => ACTIONS[action](back, undefined));
    else if (key) pressInScrollback(back, key, () => {});
    else throw new MuxError(`the scrollback has no key or action ${word}`);
  }
  await back.settled;
}

/** A paste is text for the search line, or nothing. */
export function pasteInScrollback(back: Scrollback, text: string): void {
  back.step(() =>
    back.search?.typing && retype(back, back.search, pasteInto(back.search.pattern, text))
  );
}
