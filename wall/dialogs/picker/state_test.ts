import { deepStrictEqual as same, strictEqual as equal } from "node:assert";
import { parseKey } from "../../../term/input/keys.ts";
import { filterRows } from "../../widgets/filter.ts";
import { AT_HOSTS, pasteText, type PickerEffect, pressKey, selectedIndex } from "./state.ts";

const rowsOf = (...ids: string[]) => ids.map((id) => ({ id, label: id, notes: [] }));
const ROWS = rowsOf("alpha", "build", "gpu");
const AT_SESSIONS = { ...AT_HOSTS, host: "box" };

/** Presses each of the space-separated `keys`. */
function press(keys: string, state = AT_HOSTS, rows = ROWS) {
  const effects: PickerEffect[] = [];
  for (const key of keys.split(" ")) {
    const [next, effect] = pressKey(state, parseKey(key)!, filterRows(rows, state.filter));
    state = next;
    if (effect) effects.push(effect);
  }
  return { state, effects };
}

Deno.test("the highlight moves by arrows and letters, and stops at the ends", () => {
  const cases = { "Down": "build", "j j j j": "gpu", "G k": "build", "End g Up": "alpha" };
  for (const [keys, id] of Object.entries(cases)) equal(press(keys).state.selected, id, keys);
});

Deno.test("the highlight follows its row when the list changes", () => {
  const { state } = press("j");
  equal(selectedIndex(state, rowsOf("new", "alpha", "build")), 2);
  equal(selectedIndex(state, rowsOf("alpha", "gpu")), 0);
});

Deno.test("among hosts, Enter opens, c creates, x forgets and Esc closes", () => {
  same(press("j Enter").effects, [{ kind: "open host", host: "build" }]);
  same(press("j c x Escape").effects, [
    { kind: "create", host: "build" },
    { kind: "forget", host: "build" },
    { kind: "close" },
  ]);
});

Deno.test("among sessions, Enter joins, c creates, x ends and a does nothing", () => {
  same(press("a j Enter c x", AT_SESSIONS).effects, [
    { kind: "join", host: "box", id: "build" },
    { kind: "create", host: "box" },
    { kind: "end", host: "box", id: "build" },
  ]);
});

Deno.test("Esc goes back to the host that was open", () => {
  same(press("G Enter Escape").state, { ...AT_HOSTS, selected: "gpu" });
});

Deno.test("with no rows, Enter never creates and x does nothing", () => {
  same(press("Enter x j", AT_HOSTS, []).effects, []);
  same(press("x Enter", AT_SESSIONS, []).effects, [{ kind: "open host", host: "box" }]);
});

Deno.test("letters typed into the filter are text, and Enter takes the match", () => {
  same(press("/ x c q a").effects, []);
  same(press("/ g p Enter").effects, [{ kind: "open host", host: "gpu" }]);
});

Deno.test("Esc clears a filter before it closes anything", () => {
  same(press("/ g Escape"), { state: AT_HOSTS, effects: [] });
});

Deno.test("the host editor edits, submits and cancels", () => {
  same(press("a x c Backspace q Enter").effects, [{ kind: "add host", line: "xq" }]);
  for (const keys of ["a x Escape", "a Enter"]) {
    const { state, effects } = press(keys);
    same([state.typing, effects], ["nothing", []]);
  }
});

Deno.test("a paste is text without its control characters, and never a command", () => {
  same(pasteText(AT_HOSTS, "xxx\r"), AT_HOSTS);
  equal(pasteText(press("a").state, "me@\x1bbox\r\n").draft, "me@box");
  equal(pasteText(press("/ g").state, "pu\n").filter, "gpu");
});
