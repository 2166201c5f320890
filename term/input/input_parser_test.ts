import { deepStrictEqual as same, ok } from "node:assert";
import * as fc from "fast-check";
import { cuts, cutUp, property, soupOf } from "../../tests/support/fuzz.ts";
import { type InputEvent, InputParser, PASTE_END, PASTE_START } from "./input_parser.ts";
import { encodeKey, formatKey, textOf } from "./keys.ts";

/** The events of `pieces` and then a pause, with the parts of each paste joined. */
function parse(pieces: string[]): InputEvent[] {
  const events: InputEvent[] = [];
  const parser = new InputParser((event) => {
    const open = events.at(-1);
    if (event.kind !== "paste" || event.first || open?.kind !== "paste") events.push(event);
    else Object.assign(open, { text: open.text + event.text, last: event.last });
  });
  for (const piece of pieces) parser.push(piece);
  parser.expire();
  return events;
}

function describe(event: InputEvent): string {
  if (event.kind === "key") return formatKey(event.key);
  if (event.kind === "focus") return event.focused ? "focus" : "blur";
  if (event.kind !== "mouse") return `${event.kind}(${event.text.replaceAll("\x1b", "^")})`;
  const { action, button, mods, x, y } = event.mouse;
  return `${action}(${button}+${mods} at ${x},${y})`;
}

/** `^` stands for ESC. */
const CASES: [name: string, input: string, events: string][] = [
  ["text", "aé😀 ", "a é 😀 Space"],
  ["controls", "\x01\x1c\0\t\r\x7f", "C-a C-\\ C-Space Tab Enter Backspace"],
  ["Escape", "^", "Escape"],
  ["Escape twice", "^^", "Escape Escape"],
  ["Escape before the prefix", "^\x1c", "Escape C-\\"],
  ["Alt", "^a^\x01", "M-a C-M-a"],
  ["Alt with a key that starts sequences", "^[", "M-["],
  ["Alt-] and typing", "^]x", "M-] x"],
  ["arrows", "^[A^OB^[1;6C", "Up Down C-S-Right"],
  ["each spelling of Home", "^[H^OH^[1~^[7~", "Home Home Home Home"],
  ["function keys", "^OP^[1;2Q^[15~^[24;5~", "F1 S-F2 F5 C-F12"],
  ["kitty's F3", "^[13~^[13;5~", "F3 C-F3"],
  ["the prefix in each protocol", "^[92;5u^[27;5;92~", "C-\\ C-\\"],
  ["SGR mouse", "^[<16;3;4M^[<0;300;4m", "press(0+16 at 2,3) release(0+0 at 299,3)"],
  ["a drag and the wheel", "^[<32;1;1M^[<65;1;1M", "move(0+0 at 0,0) press(65+0 at 0,0)"],
  ["the oldest mouse form", '^[M !"^[M#!!', "press(0+0 at 0,1) release(3+0 at 0,0)"],
  ["focus", "^[I^[O", "focus blur"],
  ["answers", "^[?62c^]11;rgb:0/0/0\x07", "answer([?62c) answer(]11;rgb:0/0/0\x07)"],
  ["a paste that holds keys", "^[200~\x1cd^[A^[201~x", "paste(\x1cd^[A) x"],
  ["a paste that never ends", "^[200~a^[20", "paste(a^[20)"],
  ["half a sequence", "a^[1;", "a"],
];

for (const [name, input, events] of CASES) {
  Deno.test(`reads ${name}`, () => {
    same(parse([input.replaceAll("^", "\x1b")]).map(describe).join(" "), events);
  });
}

Deno.test("says why it holds input back", () => {
  const held = ["a", "\x1b", "\x1b[1;", PASTE_START, `\x1b]1${"x".repeat(5000)}`].map((text) => {
    const parser = new InputParser(() => {});
    parser.push(text);
    return parser.held;
  });
  same(held, ["nothing", "key", "sequence", "paste", "nothing"]);
});

// deno-fmt-ignore
const input = soupOf([
  "\x1b", "\x1b[", "\x1b[", "\x1b[<", "\x1b[M", "\x1bO", "\x1b]1", "\x1bP1$", "\x1b_G", "\x1b\\", "\x1b[27;",
  PASTE_START, PASTE_END, "97", "57400", "99999999999", ..."0135;;:?$[AMmu~Z\x07\x1c😀",
]);

property("input split anywhere gives the same events", fc.tuple(input, cuts), ([text, places]) => {
  same(parse(cutUp([...text], places).map((piece) => piece.join(""))), parse([text]));
}, 1000);

property(
  "any key that is read can be named and encoded for any program",
  fc.tuple(input, fc.record({ modes: fc.nat(127), kittyFlags: fc.nat(31), otherKeys: fc.nat(2) })),
  ([text, target]) => {
    for (const event of parse([text])) {
      if (event.kind !== "key") continue;
      const all = formatKey(event.key) + encodeKey(event.key, target) + textOf(event.key);
      ok(!/undefined|NaN/.test(all) && all.isWellFormed(), JSON.stringify(all));
    }
  },
  1000,
);
