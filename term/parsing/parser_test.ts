import { deepStrictEqual as same } from "node:assert";
import { Buffer } from "node:buffer";
import { dump, Probe } from "../../tests/support/emulator.ts";
import { MAX_STRING_BYTES } from "./parser.ts";

const HUGE = "A".repeat(MAX_STRING_BYTES + 1);

/** Each character of the input is one byte. Nothing here may cause an answer, an event or a title. */
const CASES: [name: string, bytes: string, text: string][] = [
  ["a stray continuation byte", "a\x80b", "a\ufffdb"],
  ["a character cut short", "a\xe6\xbcb", "a\ufffdb"],
  ["a character cut short by a sequence", "\xe6\x1b[Cb", "\ufffd b"],
  ["an overlong ESC", "\xe0\x80\x9b[C", "\ufffd[C"],
  ["a surrogate", "\xed\xa0\x80", "\ufffd"],
  ["a code past Unicode", "\xf4\x90\x80\x80", "\ufffd"],
  ["a C1 control", "a\xc2\x9bCb", "aCb"],
  ["NUL and DEL", "a\0\x7fb", "ab"],
  ["CAN within a sequence", "\x1b[3\x18Ca", "Ca"],
  ["ESC within a sequence", "\x1b[3\x1b[Ca", " a"],
  ["a control within a sequence", "ab\x1b[\r3Cc", "ab c"],
  ["an unknown sequence", "a\x1b[?1;2$zb", "ab"],
  ["a private mark in the middle", "a\x1b[1?Cb", "ab"],
  ["too many parameters", `a\x1b[${"1;".repeat(5000)}Cb`, "ab"],
  ["too many intermediates", `a\x1b[${"$".repeat(5000)}pb`, "ab"],
  ["a sixel image", 'a\x1bP0;1q"1;1;2;2#0;2;0;0;0~~\r\n-\x1b\\b', "ab"],
  ["a kitty image", "a\x1b_Ga=T,f=100;AAAA\x1b\\b", "ab"],
  ["an iTerm2 image", "a\x1b]1337;File=inline=1:AAAA\x07b", "ab"],
  ["PM, SOS and screen's title", "a\x1b^x\x1b\\\x1bXx\x1b\\\x1bkx\x1b\\b", "ab"],
  ["a cancelled title", "a\x1b]2;x\x18b", "ab"],
  ["an oversized title", `a\x1b]2;${HUGE}\x07b`, "ab"],
  ["an oversized clipboard", `a\x1b]52;c;${HUGE}\x07b`, "ab"],
  ["an oversized DCS", `a\x1bP$q${HUGE}\x1b\\b`, "ab"],
  ["an oversized APC", `a\x1b_${HUGE}\x1b\\b`, "ab"],
];

for (const [name, bytes, text] of CASES) {
  Deno.test(`parsing ${name}`, () => {
    const { screen, said, title } = new Probe().feed(Buffer.from(bytes, "latin1"));
    same([dump(screen.lines), said, title], [text, [], ""]);
  });
}

Deno.test("a string after an oversized one is read whole", () => {
  same(new Probe().feed(`\x1b]2;x`).feed(HUGE).feed("\x07\x1b]2;y\x07").title, "y");
});
