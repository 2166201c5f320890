import { deepStrictEqual as same, ok, throws } from "node:assert";
import * as fc from "fast-check";
import { damaged, damages, property } from "../../tests/support/fuzz.ts";
import { HOSTS, trees } from "../../tests/support/trees.ts";
import { formatLayout } from "./format.ts";
import type { Layout } from "./layout.ts";
import { LayoutError, parseLayout } from "./text.ts";
import { keyOf, leavesOf, removePanes } from "./tree.ts";

function parse(text: string): Layout | undefined {
  return parseLayout(text, new Set(HOSTS));
}

const layouts = fc.tuple(trees, fc.nat()).map(([tree, pick]): Layout => {
  const keys = leavesOf(tree).map(keyOf), focus = keys[pick % keys.length];
  return { tree, focus, comments: [{ text: "# pane box#x", above: focus }] };
});

const habits = fc.record({
  start: fc.constantFrom("", "\ufeff", "\n"),
  indent: fc.constantFrom("  ", "\t", " ", "    "),
  lineEnd: fc.constantFrom("\n", "\r\n", "\r", " \t\n", "\n\n", "\r\n  \r\n"),
  lastLineEnds: fc.boolean(),
});

property("a layout reads back as it was written", layouts, (layout) => {
  same(parse(formatLayout(layout)), layout);
});

property(
  "what editors do to a layout changes nothing",
  fc.tuple(layouts, habits),
  ([layout, { start, indent, lineEnd, lastLineEnds }]) => {
    const text = formatLayout(layout).replace(/^ +/gm, (lead) => indent.repeat(lead.length / 2));
    same(parse(start + (lastLineEnds ? text : text.trimEnd()).replaceAll("\n", lineEnd)), layout);
  },
);

property(
  "a damaged layout is refused with a line of it, or reads as one that can be saved",
  fc.tuple(layouts, damages),
  ([original, injuries]) => {
    const bytes = damaged(new TextEncoder().encode(formatLayout(original)), injuries);
    const text = new TextDecoder().decode(bytes);
    let layout: Layout | undefined;
    try {
      layout = parse(text);
    } catch (error) {
      return ok(error instanceof LayoutError && text.includes(error.line), error as Error);
    }
    const saved = formatLayout(layout!);
    same(formatLayout(parse(saved)!), saved);
  },
);

const HEAD = "mux-layout 1\n";
const MANY = Array.from({ length: 65 }, (_, i) => ` pane box#${i}\n`).join("");
const DEEP = Array.from({ length: 65 }, (_, i) => `${" ".repeat(i)}beside\n`).join("");

const REFUSED: [name: string, text: string, line: string, cause: RegExp][] = [
  ["no header", "pane box#a", "pane box#a", /first line/],
  ["a newer version", "mux-layout 2\nwhatever", "mux-layout 2", /newer/],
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
  same(parse(`${HEAD}beside\n pane box#a\n pane box#b\nfocus 7`)?.focus, "box#a");
});

Deno.test("comments outlive the pane that they stood above", () => {
  const layout = parse(`# top\n${HEAD}beside\n # one\n pane box#a\n # two\n pane box#b`)!;
  const tree = removePanes(layout.tree, (leaf) => leaf.session === "a");
  same(formatLayout({ ...layout, tree }), `# top\n${HEAD}# two\npane 1 box#b\nfocus 0\n# one\n`);
});
