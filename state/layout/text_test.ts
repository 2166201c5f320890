import { deepStrictEqual as same, ok, strictEqual as equal, throws } from "node:assert";
import * as fc from "fast-check";
import { hashOf, newId } from "../../system/ids.ts";
import { hasControls } from "../../term/screen/unicode.ts";
import { between, damaged, damages, listOf, property, soupOf } from "../../tests/support/fuzz.ts";
import { HOSTS, namedPane, trees } from "../../tests/support/trees.ts";
import { HostNames } from "../host_names.ts";
import { applyEdits } from "./edits.ts";
import { formatLayout, formatProject } from "./format.ts";
import { allLeaves, type Layout, leavesAndFloats } from "./layout.ts";
import { LayoutError, parseLayout, recordedIn } from "./text.ts";
import { leafName, leavesOf, mapPanes, type PaneNode } from "./tree.ts";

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
    const keys = leavesOf(bare).map(({ key }) => key), focus = keys[pick % keys.length];
    const tree = mapPanes(
      bare,
      (pane) => pane.key === focus ? { ...pane, ...cwd && { cwd }, ...run && { run } } : pane,
    )!;
    return { tree, focus, forwards: forwards.map((forward) => ({ ...forward })) };
  },
);
const layouts = fc.array(tabs, { minLength: 1, maxLength: 3 }).map((tabs): Layout => {
  const named = tabs.map((tab, index) => {
    const name = ["main", "tab 日本 #2", "main"][index],
      idOf = (key: string) => hashOf(index + key);
    const tree = mapPanes(tab.tree, (pane) => ({
      ...pane,
      key: idOf(pane.key),
      ...!pane.session.includes(":") && { uid: hashOf(pane.session) },
    }))!;
    const floats = index === 1 ? [{ ...namedPane("float"), key: idOf("float") }] : [];
    return { ...tab, id: idOf("tab"), name, tree, floats, focus: idOf(tab.focus) };
  });
  return { tabs: named, comments: [{ text: "# pane box#x", above: named[0].focus }] };
});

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

const idDamages = listOf(
  fc.tuple(fc.constantFrom("drop", "repeat", "copy", "flip", "cut"), fc.nat(), fc.nat()),
  6,
);

property(
  "ids that are repeated, damaged or missing cost no pane, and bind none to another session",
  fc.tuple(layouts, idDamages),
  ([original, injuries]) => {
    const lines = format(original).split("\n");
    const places = lines.flatMap((line, at) => /^ *id /.test(line) ? at : []);
    for (const [kind, first, second] of injuries) {
      const at = places[first % places.length], line = lines[at];
      const cut = line.indexOf("id ") + 3 + second % 38;
      if (line === "") continue;
      lines[at] = {
        drop: "",
        repeat: `${line}\n${line}`,
        copy: lines[places[second % places.length]],
        flip: line.includes("\n") ? line : `${line.slice(0, cut)}7${line.slice(cut + 1)}`,
        cut: line.includes("\n") ? line : line.slice(0, cut),
      }[kind];
    }
    const read = parse(lines.join("\n"))!;
    const [before, after] = [original, read].map(({ tabs }) => tabs.flatMap(leavesAndFloats));
    same(after.map(leafName), before.map(leafName));
    const ids = [...after.map(({ key }) => key), ...read.tabs.map(({ id }) => id)];
    equal(new Set(ids).size, ids.length);
    after.forEach(({ uid }, i) => ok(uid === undefined || uid === before[i].uid));
  },
);

Deno.test("a leaf that is edited by hand goes by its new name, whatever id is under it", () => {
  const [tab] = parse("mux-layout 2\npane box#a")!.tabs;
  const text = format({
    tabs: [{ ...tab, tree: { ...tab.tree, uid: newId() } as PaneNode }],
    comments: [],
  });
  same([text, text.replace("#a", "#b")].map((one) => !allLeaves(parse(one)!)[0].uid), [
    false,
    true,
  ]);
});

const HEAD = "mux-layout 1\n";
const MANY = Array.from({ length: 65 }, (_, i) => ` pane box#${i}\n`).join("");
const DEEP = Array.from({ length: 65 }, (_, i) => `${" ".repeat(i)}beside\n`).join("");

const REFUSED: [name: string, text: string, line: string, cause: RegExp][] = [
  ["no header", "pane box#a", "pane box#a", /first line/],
  ["a newer version", "mux-layout 4\nwhatever", "mux-layout 4", /newer/],
  ["a tab in format 1", `${HEAD}tab a`, "tab a", /needs `mux-layout 2`/],
  ["an empty tab", "mux-layout 2\ntab a\ntab b\npane box#a", "tab a", /no pane/],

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
  const layout = parse(`${HEAD}beside\n pane box#a\n pane box#b\nfocus 7`)!;
  equal(layout.tabs[0].focus, allLeaves(layout)[0].key);
});

Deno.test("comments outlive the pane that they stood above", () => {
  const layout = parse(`# top\n${HEAD}beside\n # one\n pane box#a\n # two\n pane box#b`)!;
  equal(
    formatProject(applyEdits(layout, [{ do: "remove", key: allLeaves(layout)[0].key }]), NAMES),
    `# top\n${HEAD}# two\npane box#b\nfocus 0\n# one\n`,
  );
});

Deno.test("a project has no ids, and the lowest format that can say it", () => {
  const old = parse("mux-layout 2\ntab main\n pane local#a")!;
  const named = (name: string) =>
    formatProject(applyEdits(old, [{ do: "renameTab", tab: old.tabs[0].id, name }]), NAMES);
  equal(named("main"), `${HEAD}pane local#a\nfocus 0\n`);
  equal(named("api"), "mux-layout 2\ntab api\n  pane local#a\n  focus 0\n");
  equal(named("my api"), "mux-layout 3\ntab my api\n  pane local#a\n  focus 0\n");
});

Deno.test("a folder or command with a control character is never written", () => {
  const layout = parse(`${HEAD}pane box#a`)!, [{ key }] = allLeaves(layout);
  const edited = applyEdits(layout, [{ do: "recipe", key, cwd: "a\nb", run: "\x1b[m" }]);
  equal(format(edited), format(layout));
});
