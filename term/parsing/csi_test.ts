import { deepStrictEqual as same } from "node:assert";
import { Probe } from "../../tests/support/emulator.ts";

/** `^` stands for ESC. */
const QUERIES: [name: string, output: string, answer: string][] = [
  ["DA1", "^[c", "^[?64;4;22;28c"],
  ["DA2", "^[>c", "^[>1;10;0c"],
  ["an echoed DA2 answer, with nothing", "^[>1;10;0c", ""],
  ["XTVERSION", "^[>q", "^P>|mux^\\"],
  ["the status", "^[5n", "^[0n"],
  ["the cursor", "^[2;3H^[6n^[?6n", "^[2;3R^[?2;3R"],
  ["the cursor at a pending wrap", "abcdef^[6n", "^[1;6R"],
  ["the cursor in origin mode", "^[2;4r^[?6h^[B^[6n", "^[2;1R"],
  ["the size", "^[18t", "^[8;4;6t"],
  ["the title, as empty", "^]2;x\x07^[21t", "^]l^\\"],
  ["the size in pixels", "^[14t^[16t", "^[4;80;60t^[6;20;10t"],
  ["the size, when it subscribes", "^[?2048h", "^[48;4;6;80;60t"],
  ["the colour scheme", "^[?996n", "^[?997;1n"],
  ["the side margins", "^[?69h^[2;4s^P$qs^\\", "^P1$r2;4s^\\"],
  ["the cursor between side margins", "^[?69h^[3;5s^[?6h^[C^[6n", "^[1;2R"],
  ["a saved mode", "^[?7s^[?7l^[?7$p^[?7r^[?7$p", "^[?7;2$y^[?7;1$y"],
  ["a checksum, with a refusal", "a^[7;1;1;1;1;1*y", "^P7!~0000^\\"],
  [
    "the printer, the locator and graphics, with refusals",
    "^[?15n^['|^[?9;1S",
    "^[?13n^[0&w^[?9;1S",
  ],
  ["a mode", "^[?2004$p^[?2004h^[?2004$p", "^[?2004;2$y^[?2004;1$y"],
  ["an ANSI mode", "^[4h^[4$p", "^[4;1$y"],
  ["an unknown mode", "^[?9999$p", "^[?9999;0$y"],
  ["synchronised output and clusters", "^[?2026$p^[?2027$p", "^[?2026;2$y^[?2027;3$y"],
  ["a mouse mode that another replaced", "^[?1000;1002h^[?1000$p", "^[?1000;2$y"],
  ["modifyOtherKeys", "^[>4;2m^[?4m^[>4m^[?4m", "^[>4;2m^[>4;0m"],
  ["kitty flags, pushed and popped", "^[>1u^[>5u^[?u^[<u^[?u^[<9u^[?u", "^[?5u^[?1u^[?0u"],
  ["kitty flags, added and removed", "^[=3u^[=4;2u^[=1;3u^[?u", "^[?6u"],
  ["kitty flags, for each screen", "^[>1u^[?1049h^[?u^[>2u^[?1049l^[?u", "^[?0u^[?1u"],
  ["kitty flags that a program left behind", "^[?1049h^[>2u^[?1049l^[?1049h^[?u", "^[?0u"],
  ["kitty flags after RIS", "^[>1u^c^[?u", "^[?0u"],
  ["the region", "^[2;3r^P$qr^\\", "^P1$r2;3r^\\"],
  ["the cursor shape", "^[5 q^P$q q^\\", "^P1$r5 q^\\"],
  ["the pen", "^[1;4:3m^P$qm^\\", "^P1$r0;1;4:3m^\\"],
  ["an unknown setting, without repeating it", "^P$qrm -r\r^\\", "^P0$r^\\"],
  ["a capability", "^P+q436f^\\", "^P1+r436f=323536^\\"],
  ["an unknown capability", "^P+q5858^\\", "^P0+r5858^\\"],
  ["a capability that is not hex, with nothing", "^P+qls\r^\\", ""],
  ["the background, ending as asked", "^]11;?\x07", "^]11;rgb:0000/0000/0000\x07"],
  ["a palette entry", "^]4;196;?^\\", "^]4;196;rgb:ffff/0000/0000^\\"],
  ["a palette entry out of range, with nothing", "^]4;256;?\x07", ""],
  ["the clipboard, as empty", "^]52;c;?\x07", "^]52;c;\x07"],
];

for (const [name, output, answer] of QUERIES) {
  Deno.test(`answers a query of ${name}`, () => {
    const { said } = new Probe().feed(output.replaceAll("^", "\x1b"));
    same(said.join("").replaceAll("\x1b", "^"), answer);
  });
}

Deno.test("endless pushes of titles and keyboard flags keep only the newest", () => {
  const { titleStack, keyboardStacks } = new Probe().feed("\x1b[22t\x1b[>1u".repeat(1000));
  same([titleStack.length, keyboardStacks[0].length], [16, 16]);
});

Deno.test("subscribers are told of a new size and a new colour scheme, and nobody else is", () => {
  const [told, silent] = ["\x1b[?2031h\x1b[?2048h", ""].map((modes) => {
    const terminal = new Probe().feed(modes);
    terminal.setColours({ "11": "rgb:00/00/00" });
    terminal.said.length = 0;
    terminal.resize({ cols: 8, rows: 2 });
    terminal.setColours({ "11": "rgb:ff/ff/ff" });
    return terminal.feed("\x1b]11;?\x07").said;
  });
  same(told, ["\x1b[48;2;8;40;80t", "\x1b[?997;2n", "\x1b]11;rgb:ff/ff/ff\x07"]);
  same(silent, ["\x1b]11;rgb:ff/ff/ff\x07"]);
});
