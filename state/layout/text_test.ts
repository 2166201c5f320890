import { deepStrictEqual as same, ok, strictEqual as equal, throws } from "node:assert";
import * as fc from "fast-check";
import { hasControls } from "../../term/screen/unicode.ts";
import { between, damaged, damages, listOf, property, soupOf } from "../../tests/support/fuzz.ts";
import { HOSTS, trees } from "../../tests/support/trees.ts";
import { HostNames } from "../host_names.ts";
import { formatLayout } from "./format.ts";
import { editTree, type Layout, removeEverywhere, renameTab } from "./layout.ts";
import { anchorOf, LayoutError, parseLayout, recordedIn } from "./text.ts";
import { keyOf, leavesOf, mapPanes } from "./tree.ts";

const NAMES = new HostNames(HOSTS, "/default.sock");

function parse(text: string): Layout | undefined {
  return parseLayout(text, recordedIn(NAMES));
}

function format(layout: Layout): string {
  return formatLayout(layout, NAMES);
}

const phrases = fc.option(
  soupOf(["#", " ", "'", '"', "\\", "é", "run", "~"], 6).map((text) =>
    `a${text.replace(/[\p{Cc}\p{Zl}\p{Zp}\ufffd]/gu, "")}z`
  ).filter((text) => !hasControls(text)),
  { nil: undefined },
);
const forwards = listOf(
  fc.record({
    host: fc.constantFrom(...HOSTS),
    port: between(1, 65535),
    localPort: between(1, 65535),
  }),
  2,
);
const tabs = fc.tuple(trees, fc.nat(), phrases, phrases, forwards).map(
  ([bare, pick, cwd, run, forwards]) => {
    const keys = leavesOf(bare).map(keyOf), focus = keys[pick % keys.length];
    const tree = mapPanes(
      bare,
      (pane) => keyOf(pane) === focus ? { ...pane, ...cwd && { cwd }, ...run && { run } } : pane,
    )!;
    return { tree, focus, forwards: forwards.map((forward) => ({ ...forward })) };
  },
);
const layouts = fc.array(tabs, { minLength: 1, maxLength: 3 }).map((tabs): Layout => ({
  tabs: tabs.map((tab, index) => ({ name: ["main", "tab", "1.x"][index], ...tab })),
  comments: [{ text: "# pane box#x", above: anchorOf("main", tabs[0].focus) }],
}));

const habits = fc.record({
  start: fc.constantFrom("", "\ufeff", "\n"),
  indent: fc.constantFrom("  ", "\t", " ", "    "),
  lineEnd: fc.constantFrom("\n", "\r\n", "\r", " \t\n", "\n\n", "\r\n  \r\n"),
  lastLineEnds: fc.boolean(),
});

property("a layout reads back as it was written", layouts, (layout) => {
  same(parse(format(layout)), layout);
});

property(
  "what editors do to a layout changes nothing",
  fc.tuple(layouts, habits),
  ([layout, { start, indent, lineEnd, lastLineEnds }]) => {
    const text = format(layout).replace(/^ +/gm, (lead) => indent.repeat(lead.length / 2));
    same(parse(start + (lastLineEnds ? text : text.trimEnd()).replaceAll("\n", lineEnd)), layout);
  },
);

property(
  "a damaged layout is refused with a line of it, or reads as one that can be saved",
  fc.tuple(layouts, damages),
  ([original, injuries]) => {
    const bytes = damaged(new TextEncoder().encode(format(original)), injuries);
    const text = new TextDecoder().decode(bytes);
    let layout: Layout | undefined;
    try {
      layout = parse(text);
    } catch (error) {
      return ok(error instanceof LayoutError && text.includes(error.line), error as Error);
    }
    const saved = format(layout!);
    same(format(parse(saved)!), saved);
  },
);

const HEAD = "mux-layout 1\n";
const MANY = Array.from({ length: 65 }, (_, i) => ` pane box#${i}\n`).join("");
const DEEP = Array.from({ length: 65 }, (_, i) => `${" ".repeat(i)}beside\n`).join("");

const REFUSED: [name: string, text: string, line: string, cause: RegExp][] = [
  ["no header", "pane box#a", "pane box#a", /first line/],
  ["a newer version", "mux-layout 3\nwhatever", "mux-layout 3", /newer/],
  ["a tab in format 1", `${HEAD}tab a`, "tab a", /needs `mux-layout 2`/],
  ["an empty tab", "mux-layout 2\ntab a\ntab b\npane box#a", "tab a", /no pane/],
  ["two tabs of one name", "mux-layout 2\ntab a\npane box#a\ntab a", "tab a", /two tabs/],
  [
    "65 tabs",
    `mux-layout 2\n${MANY.replace(/ pane box#(\d+)/g, "tab $1\n$&")}`,
    "tab 64",
    /more than 64/,
  ],
  ["a command with no pane", "mux-layout 2\nrun ls", "run ls", /under a pane/],
  [
    "a control character",
    "mux-layout 2\npane box#a\nrun a\x1bb",
    "run a\x1bb",
    /control character/,
  ],
  [
    "a port out of range",
    "mux-layout 2\npane box#a\nforward box 65536",
    "forward box 65536",
    /port/,
  ],
  ["an unknown host", `${HEAD}pane other#a`, "pane other#a", /hosts file has no line/],
  ["no session", `${HEAD}pane box`, "pane box", /no #SESSION/],
  ["a bad session name", `${HEAD}pane box#-a`, "pane box#-a", /session name/],
  ["a trailing comment", `${HEAD}pane box#a #b`, "pane box#a #b", /comment/],
  ["a pane twice", `${HEAD}beside\n pane box#a\n pane 2 box#a`, "pane 2 box#a", /twice/],
  ["a weight of nothing", `${HEAD}pane 0 box#a`, "pane 0 box#a", /weight/],
  ["an empty split", `${HEAD}beside`, "beside", /nothing is indented/],
  ["two top nodes", `${HEAD}pane box#a\npane box#b`, "pane box#b", /one top node/],
  ["65 panes", `${HEAD}beside\n${MANY}`, "pane box#64", /more than 64/],
  ["endless nesting", HEAD + DEEP, "beside", /64 deep/],
  ["UTF-16", "m\0u\0x\0", "m\0u\0x\0", /UTF-8/],
];

for (const [name, text, line, message] of REFUSED) {
  Deno.test(`a layout with ${name} is refused`, () => {
    throws(() => parse(text), { line, message, isNewer: name.includes("newer") });
  });
}

Deno.test("a blank file is no layout", () => same(parse(" \r\n\t\n"), undefined));

Deno.test("a stale focus falls back to the first pane", () => {
  same(parse(`${HEAD}beside\n pane box#a\n pane box#b\nfocus 7`)?.tabs[0].focus, "box#a");
});

Deno.test("comments outlive the pane that they stood above", () => {
  const layout = parse(`# top\n${HEAD}beside\n # one\n pane box#a\n # two\n pane box#b`)!;
  same(
    format(removeEverywhere("box#a")(layout)),
    `# top\n${HEAD}# two\npane 1 box#b\nfocus 0\n# one\n`,
  );
});

Deno.test("a layout stays in format 1 for as long as that can say all of it", () => {
  const old = parse("mux-layout 2\ntab main\n pane local#a")!;
  equal(format(old), `${HEAD}pane 1 --sock /default.sock#a\nfocus 0\n`);
  equal(
    format(renameTab("main", "api")(old)),
    "mux-layout 2\ntab api\n  pane local#a\n  focus 0\n",
  );
});

Deno.test("a folder or command with a control character is never written", () => {
  const edit = editTree(
    "main",
    (tree) => mapPanes(tree, (pane) => ({ ...pane, cwd: "a\nb", run: "\x1b[m" })),
  );
  equal(format(edit(parse(`${HEAD}pane box#a`)!)), `${HEAD}pane 1 box#a\nfocus 0\n`);
});
