import { deepStrictEqual as same } from "node:assert";
import { Probe } from "../../tests/support/emulator.ts";
import type { TerminalEvent } from "../screen/terminal_state.ts";
import { MAX_TITLE_LENGTH } from "./status_reports.ts";

function osc(text: string): string {
  return `\x1b]${text}\x1b\\`;
}

const EVENTS: [text: string, ...TerminalEvent[]][] = [
  ["9;done", { kind: "notify", text: "done" }],

  ["777;notify;make;done", { kind: "notify", text: "make: done" }],
  ["777;other"],
  ["52;c;aGk=", { kind: "clipboard", base64: "aGk=" }],
  ["52;;aG\nk=", { kind: "clipboard", base64: "aGk=" }],
  ["52;c;$(x)"],
  ["52;p;aGk=", { kind: "clipboard", base64: "aGk=", selection: "p" }],
  ["133;A", { kind: "prompt", isOwn: false }],
  ["133;C;mux", { kind: "commandStart", isOwn: true, line: undefined }],
  ["133;D;2", { kind: "commandEnd", isOwn: false, status: 2 }],
  ["7;file:///a b;mux", { kind: "folder", path: "/a b" }],
  ["7;file://elsewhere/a"],
];

for (const [text, ...events] of EVENTS) {
  Deno.test(`OSC ${JSON.stringify(text)} causes ${events[0]?.kind ?? "nothing"}`, () => {
    same(new Probe().feed(osc(text)).said, events);
  });
}

Deno.test("BEL rings, unless it ends a string", () => {
  same(new Probe().feed("\x1b]2;x\x07\x07").said, [{ kind: "bell" }]);
});

Deno.test("a title is cut at its limit and holds no control", () => {
  const titleOf = (text: string) => new Probe().feed(osc(`0;${text}`)).title;
  same(titleOf("a;b\r\u009b\u202e"), "a;b \ufffd\ufffd");
  same(titleOf("x".repeat(9999)).length, MAX_TITLE_LENGTH);
  same(titleOf(`x${"😀".repeat(999)}`).isWellFormed(), true);
});

Deno.test("a pushed title comes back", () => {
  same(new Probe().feed(`${osc("2;sh")}\x1b[22t${osc("2;vim")}\x1b[23t`).title, "sh");
});

Deno.test("colour queries get the real terminal's answers, or what the program has set since", () => {
  const terminal = new Probe();
  terminal.colours = { "10": "rgb:11/11/11", "11": "rgb:22/22/22" };
  terminal.feed(osc("11;#ff0000") + osc("10;?;?") + osc("111") + osc("11;?"));
  same(terminal.said, ["10;rgb:11/11/11", "11;rgb:ffff/0000/0000", "11;rgb:22/22/22"].map(osc));
});

Deno.test("a link lasts through SGR 0 until it is closed; an oversized one leaves its text", () => {
  const output = `${osc("8;id=1;u:a;b")}a\x1b[mb${osc("8;;")}c${osc(`8;;${"u".repeat(5000)}`)}d`;
  const [row] = new Probe().feed(output).screen.lines;
  const links = [0, 1, 2, 3].map((x) => row.extraAt(x).link);
  same([row.text(), links], ["abcd", ["id=1;u:a;b", "id=1;u:a;b", "", ""]]);
});
