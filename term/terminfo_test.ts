/** Every capability that sessions are promised by `TERM`, as this machine's terminfo spells it. */

import { deepStrictEqual as same, ok } from "node:assert";
import { cellsOf, dump, Probe } from "../tests/support/emulator.ts";
import { toText } from "./bytes.ts";
import { type InputEvent, InputParser, PASTE_END, PASTE_START } from "./input/input_parser.ts";
import { encodeKey } from "./input/keys.ts";
import { encodeMouse } from "./input/mouse.ts";
import { IDENTITY } from "./parsing/reports.ts";

function run(program: string, ...args: string[]): string {
  const { stdout, success } = new Deno.Command(program, { args }).outputSync();
  ok(success, `${program} ${args.join(" ")}`);
  return new TextDecoder().decode(stdout);
}

const NAMES = [...run("infocmp", "-1x", "xterm-256color").matchAll(/^\t(\w+)[=#,]/gm)].map((
  found,
) => found[1]);

/** `{cup 1 2}` in `script` stands for what `tput` prints. */
function spell(script: string): string {
  return script.replace(
    /\{(.*?)\}/g,
    (_, words) => run("tput", "-T", "xterm-256color", "-x", ...words.split(" ")),
  );
}

const GRID = "abcdef\r\nghijkl\r\nmnopqr\r\nstuvwx{cup 1 2}";

/** After {@link GRID}: a script, and the screen that it leaves. */
// deno-fmt-ignore
const SCREENS: Record<string, [string, string]> = {
  cup: ["{cup 0 1}X", "aXcdef|ghijkl|mnopqr|stuvwx"],
  home: ["{home}X", "Xbcdef|ghijkl|mnopqr|stuvwx"],
  "cr hpa vpa": ["{cr}X{hpa 4}Y{vpa 3}Z", "abcdef|XhijYl|mnopqr|stuvwZ"],
  "cub1 cuf1 cuu1": ["{cub1}X{cuf1}{cuu1}Y", "abcYef|gXijkl|mnopqr|stuvwx"],
  "cub cuf cuu cud cud1": ["{cub 2}X{cuf 2}{cud 2}Y{cuu 3}{cud1}Z", "abcdef|XhijZl|mnopqr|stuYwx"],
  clear: ["{clear}X", "X"],
  "ed el1": ["{el1}{cup 2 3}{ed}", "abcdef|   jkl|mno"],
  "el ech": ["{el}{home}{ech 2}", "  cdef|gh|mnopqr|stuvwx"],
  "dch dch1 ich": ["{dch1}{dch 2}{home}{ich 2}", "  abcd|ghl|mnopqr|stuvwx"],
  "il il1": ["{il1}{il 1}", "abcdef|||ghijkl"],
  "dl dl1": ["{dl1}{dl 1}", "abcdef|stuvwx"],
  "smir rmir mir": ["{smir}{cub1}X{rmir}Y", "abcdef|gXYijk|mnopqr|stuvwx"],
  "csr ind ri": ["{csr 1 2}{cup 2 0}{ind}{cup 1 0}{ri}", "abcdef||mnopqr|stuvwx"],
  "indn rin": ["{indn 2}{rin 1}", "|mnopqr|stuvwx"],
  nel: ["{nel}X", "abcdef|ghijkl|Xnopqr|stuvwx"],
  "sc rc": ["{sc}{home}{rc}X", "abcdef|ghXjkl|mnopqr|stuvwx"],
  rep: ["{rep 88 3}", "abcdef|ghXXXl|mnopqr|stuvwx"],
  "tbc hts ht cbt it": ["{tbc}{hts}{home}{ht}X{cup 3 5}{cbt}Y", "abXdef|ghijkl|mnopqr|stYvwx"],
  "am xenl": ["{clear}123456\r\n1234567", "123456|123456\\7"],
  "rmam smam": ["{clear}{rmam}1234567{smam}\r\n1234567", "123457|123456\\7"],
  "smacs rmacs acsc": ["{clear}{smacs}lqk{rmacs}q", "┌─┐q"],
  "smcup rmcup": ["{smcup}X{rmcup}Y", "abcdef|ghYjkl|mnopqr|stuvwx"],
  "smglr mgc": ["{smglr 0 1}{indn 1}{mgc}{rin 1}", "|ghcdef|mnijkl|stopqr"],
  "smglp smgrp": ["{smgrp 1}{indn 3}{smglp 4}{indn 3}", "stcdwx|  ij|  op|  uv"],
  "meml memu": ["{meml}{indn 1}{memu}{rin 1}", "|abcdef|mnopqr|stuvwx"],
  "rs1 rs2 is2": ["{smir}{is2}{rs2}X{rs1}Y", "Y"],
};

/** A script after which a character looks otherwise, and one after which it is plain again. */
// deno-fmt-ignore
const STYLES: Record<string, [string, string]> = {
  "bold sgr0": ["{bold}", "{sgr0}"], dim: ["{dim}", "{sgr0}"], blink: ["{blink}", "{sgr0}"],
  invis: ["{invis}", "{sgr0}"], rev: ["{rev}", "{sgr0}"], "smso rmso msgr": ["{smso}{home}", "{rmso}"],
  "smul rmul": ["{smul}", "{rmul}"], "sitm ritm": ["{sitm}", "{ritm}"], "smxx rmxx": ["{smxx}", "{rmxx}"],
  sgr: ["{sgr 1 1 0 0 0 1 0 0 0}", "{sgr 0 0 0 0 0 0 0 0 0}"],
  "setaf op colors pairs AX": ["{setaf 200}", "{op}"], setab: ["{setab 9}", "{op}"],
};

/** A script that changes the terminal's state, and one that changes it back. */
// deno-fmt-ignore
const SWITCHES: Record<string, [string, string]> = {
  "civis cnorm": ["{civis}", "{cnorm}"], cvvis: ["{cvvis}", "{cnorm}"], "smkx rmkx": ["{smkx}", "{rmkx}"],
  "BE BD": ["{BE}", "{BD}"], "fe fd": ["{fe}", "{fd}"], "XM XT": ["{XM 1}", "{XM 0}"],
  "Ss Se": ["{Ss 5}", "\x1b[0 q"], "Cs Cr": ["{Cs red}", "{Cr}"],
  "initc oc ccc": ["{initc 1 1000 0 0}", "{oc}"], flash: ["\x1b[?5h", "{flash}"],
};

/** A script, and what the program is answered or the viewer is told. */
const EFFECTS: Record<string, [string, unknown]> = {
  "u6 u7": ["{cup 1 2}{u7}", "\x1b[2;3R"],
  "u8 u9": ["{u9}", IDENTITY],
  "RV rv": ["{RV}", "\x1b[>1;10;0c"],
  "XR xr": ["{XR}", "\x1bP>|mux\x1b\\"],
  bel: ["{bel}", { kind: "bell" }],
  Ms: ["{Ms c aGk=}", { kind: "clipboard", base64: "aGk=" }],
};

const CANNOT_MATTER: Record<string, string> = {
  "mc0 mc4 mc5 mc5i": "there is no printer: its controls are swallowed, and the text is shown",
  "smm rmm km":
    "they choose between an escape and the eighth bit for Meta, and UTF-8 has no eighth bit to spare",
  "cols lines": "the pty tells the real size",
  "npc OTbs XF": "they say only how to pad, back up and read focus events, and print nothing",
};

/** What the tests below cover, besides the tables. */
const OTHERS = "bce E3 PS PE xm kmous kxIN kxOUT";

for (const [names, [script, screen]] of Object.entries(SCREENS)) {
  const needed = [...script.matchAll(/\{(\w+)/g)].map((found) => found[1]);
  // Older entries lack a few.
  Deno.test(`terminfo: ${names}`, { ignore: !needed.every((name) => NAMES.includes(name)) }, () => {
    same(dump(new Probe().feed(spell(GRID + script)).lines), screen);
  });
}

Deno.test("terminfo: each attribute is set, and reset", () => {
  const lookAfter = (script: string) => cellsOf(new Probe().feed(`${spell(script)}X`).lines)[0];
  for (const [names, [on, off]] of Object.entries(STYLES)) {
    ok(lookAfter(on) !== lookAfter(""), names);
    same(lookAfter(on + off), lookAfter(""), names);
  }
});

Deno.test("terminfo: each switch is set, and reset", () => {
  const stateAfter = (script: string) => {
    const { modes, cursorShape, palette } = new Probe().feed(spell(script));
    return JSON.stringify([modes, cursorShape, palette]);
  };
  for (const [names, [on, off]] of Object.entries(SWITCHES)) {
    if (!NAMES.includes(names.split(" ")[0])) continue;
    ok(stateAfter(on) !== stateAfter(""), names);
    same(stateAfter(on + off), stateAfter(""), names);
  }
  same(new Probe().feed(spell("{Ss 5}{Se}")).cursorShape < 3, true);
});

Deno.test("terminfo: questions are answered, and alerts passed on", () => {
  for (const [names, [script, effect]] of Object.entries(EFFECTS)) {
    if (NAMES.includes(names.split(" ")[0])) same(new Probe().feed(spell(script)).said, [effect]);
  }
});

Deno.test("terminfo: erasing takes the background, and E3 the history", () => {
  same(new Probe().feed(spell("{setab 1}{el}")).lines[0].penAt(5).bg !== 0, true);
  ok(new Probe().feed(spell("a\n\n\n\n\n{E3}")).screen.history.isEmpty);
});

Deno.test("terminfo: pastes, the mouse and the printer's text are spelled as it says", () => {
  if (NAMES.includes("PS")) same(spell("{PS}{PE}"), PASTE_START + PASTE_END);
  const click = { x: 0, y: 0, button: 0, mods: 0, action: "press" } as const;
  ok(
    toText(encodeMouse(click, new Probe().feed(spell("{XM 1}")).modes)).startsWith(
      spell("{kmous}"),
    ),
  );
  same(dump(new Probe().feed(spell("{mc0}{mc5}a{mc4}{smm}b{rmm}")).lines), "ab");
});

const KEYS = NAMES.filter((name) => /^k/.test(name) && !/^(km|kmous|kxIN|kxOUT)$/.test(name));

Deno.test("terminfo: each key reaches a program as it is spelled there", () => {
  const program = new Probe().feed(spell("{smkx}"));
  for (const name of KEYS) {
    const typed = spell(`{${name}}`);
    const events: InputEvent[] = [];
    new InputParser((event) => events.push(event)).push(typed);
    same(
      events.map((event) => event.kind === "key" && encodeKey(event.key, program)),
      [typed],
      name,
    );
  }
});

Deno.test("terminfo: no capability is left out", () => {
  const tables = [SCREENS, STYLES, SWITCHES, EFFECTS, CANNOT_MATTER].flatMap(Object.keys);
  const covered = new Set([...tables, OTHERS, ...KEYS].join(" ").split(" "));
  same(NAMES.filter((name) => !covered.has(name)), []);
});
