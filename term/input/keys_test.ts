import { deepStrictEqual as same } from "node:assert";
import { Probe } from "../../tests/support/emulator.ts";
import { InputParser } from "./input_parser.ts";
import { byPlace, encodeKey, formatKey, parseKey } from "./keys.ts";

/** What a program printed to choose a protocol, and what it then gets for each key. `^` is ESC. */
// deno-fmt-ignore
const PROTOCOLS: [name: string, request: string, keys: Record<string, string>][] = [
  ["no protocol", "", {
    "a": "a", "S-a": "A", "C-a": "\x01", "M-a": "^a", "C-M-a": "^\x01", "C-Space": "\0", "C-\\": "\x1c",
    "C-/": "\x1f", "C-1": "1", "Enter": "\r", "S-Enter": "\r", "BTab": "^[Z", "Backspace": "\x7f",
    "C-Backspace": "\b", "Escape": "^", "Up": "^[A", "C-Up": "^[1;5A", "F1": "^OP", "F5": "^[15~",
    "S-Delete": "^[3;2~",
  }],
  ["application cursor keys", "^[?1h", { "Up": "^OA", "Home": "^OH", "M-Up": "^[1;3A" }],
  ["newline mode", "^[20h", { "Enter": "\r\n" }],
  ["modifyOtherKeys 1", "^[>4;1m", {
    "C-a": "\x01", "M-a": "^a", "C-1": "^[27;5;49~", "S-Enter": "^[27;2;13~", "BTab": "^[Z",
  }],
  ["modifyOtherKeys 2", "^[>4;2m", {
    "a": "a", "S-a": "A", "C-a": "^[27;5;97~", "C-S-a": "^[27;6;65~", "M-a": "^[27;3;97~",
    "Enter": "\r", "C-Tab": "^[27;5;9~", "C-Up": "^[1;5A",
  }],
  ["the kitty protocol", "^[>1u", {
    "a": "a", "S-a": "A", "C-i": "^[105;5u", "Tab": "\t", "Enter": "\r", "Escape": "^[27u",
    "S-Enter": "^[13;2u", "BTab": "^[9;2u", "M-A": "^[97;4u", "F3": "^[13~", "Up": "^[A",
  }],
  ["the kitty protocol for all keys", "^[>8u", { "Enter": "^[13u", "Backspace": "^[127u" }],
];

function asking(request: string): Probe {
  return new Probe().feed(request.replaceAll("^", "\x1b"));
}

for (const [name, request, keys] of PROTOCOLS) {
  Deno.test(`keys are encoded for ${name}`, () => {
    const encode = (key: string) => encodeKey(parseKey(key)!, asking(request)).replace("\x1b", "^");
    same(Object.fromEntries(Object.keys(keys).map((key) => [key, encode(key)])), keys);
  });
}

const RELAYS: [name: string, typed: string, request: string, delivered: string][] = [
  ["kitty's Ctrl-C to a plain program", "^[99;5u", "", "\x03"],
  ["kitty's Ctrl-C under Caps Lock", "^[99;69u", "", "\x03"],
  ["kitty's arrow under Num Lock", "^[1;129A", "^[?1h", "^OA"],
  ["kitty's keypad to a plain program", "^[57400u^[57414u", "", "1\r"],
  ["kitty's shifted key in another layout", "^[55:47;4u", "", "^/"],
  ["xterm's shifted key in another layout", "^[27;2;47~", "", "/"],
  ["kitty's Ctrl-F3 to a plain program", "^[13;5~", "", "^[1;5R"],
  ["kitty's lone Shift to a plain program", "^[57441;2u", "", ""],
  ["a release to a program that wants none", "^[97;1:3u", "^[>1u", ""],
  ["a release to a program that wants it", "^[97;1:3u", "^[>3u", "^[97;1:3u"],
  ["xterm's Shift-Enter to a kitty program", "^[27;2;13~", "^[>1u", "^[13;2u"],
  ["kitty's Shift-Enter to an xterm program", "^[13;2u", "^[>4;2m", "^[27;2;13~"],
  ["an application arrow to a plain program", "^OA", "", "^[A"],
  ["F1 and an application arrow to a kitty program", "^OP^OA", "^[?1h^[>1u", "^[P^[A"],
  ["rxvt's Shift-Home, then a letter", "^[7$a", "", "^[1;2Ha"],
  ["rxvt's Ctrl-Up", "^Oa", "", "^[1;5A"],
  ["the Linux console's F1", "^[[A", "", "^OP"],
  ["a key that has no name", "^[29~", "", "^[29~"],
];

for (const [name, typed, request, delivered] of RELAYS) {
  Deno.test(`relays ${name}`, () => {
    let sent = "";
    new InputParser((event) =>
      sent += event.kind === "key" ? encodeKey(event.key, asking(request)) : "?"
    )
      .push(typed.replaceAll("^", "\x1b"));
    same(sent.replaceAll("\x1b", "^"), delivered);
  });
}

Deno.test("a key has one spelling, however it is written", () => {
  // deno-fmt-ignore
  const spellings = {
    "Ctrl+A": "C-a", "alt-ctrl-x": "C-M-x", "S-l": "L", "S-5": "%", "C--": "C--", "-": "-",
    "pgup": "PageUp", "space": "Space", "btab": "S-Tab", "f12": "F12", "😀": "😀",
  };
  for (const [text, spelling] of Object.entries(spellings)) {
    same(formatKey(parseKey(text)!), spelling);
  }
});

Deno.test("text that names no key is refused", () => {
  for (const text of ["", "C-", "ab", "F13", "Hyper-a", "constructor"]) {
    same(parseKey(text), undefined);
  }
});

Deno.test("a letter of another script stands for the key in its place", () => {
  const keys = ["ч", "Ч", "C-с", "ς", "é"].map((key) => formatKey(byPlace(parseKey(key)!)));
  same(keys, ["x", "X", "C-c", "w", "é"]);
});
