import { deepStrictEqual as same, ok, strictEqual as equal } from "node:assert";
import { isDeepStrictEqual } from "node:util";
import * as fc from "fast-check";
import { formatLayout } from "../../state/layout/format.ts";
import { covers } from "../../state/layout/geometry.ts";
import { allLeaves } from "../../state/layout/layout.ts";
import { LayoutStore } from "../../state/layout/store.ts";
import { leavesOf } from "../../state/layout/tree.ts";
import { plainText } from "../../term/painting/dump.ts";
import { listOf, property } from "../../tests/support/fuzz.ts";
import { until } from "../../tests/support/laptop.ts";
import { Stage } from "../../tests/support/stage.ts";
import { COMMANDS } from "../commands/table.ts";
import { parseInvocation } from "../config/arguments.ts";

Deno.test("typing stays with its pane through a rename, and through a swap of names", async () => {
  await using stage = new Stage(["main one#a one#b"]);
  const seat = await stage.seat(), [first] = stage.wall.panes;
  for (const [name, to] of [["a", "c"], ["b", "a"], ["c", "b"]]) stage.one.rename(name, to);
  await stage.settle();
  await seat.type("x");
  same([stage.tabs, seat.viewer.focused], [["main one#b one#a"], first]);
  equal(stage.one.typedIn("b"), "x");
});

Deno.test("a pane that moves to another tab keeps its id, the keyboard and its attachment", async () => {
  await using stage = new Stage(["main one#a two#b", "other one#c"]);
  const seat = await stage.seat(), { id, attachment } = seat.viewer.focused!;
  await seat.run("move --tab other");
  same([stage.tabs, seat.shown], [["main two#b", "other one#c one#a"], "c *a"]);
  same([seat.viewer.focused!.id, seat.viewer.focused!.attachment], [id, attachment]);
});

Deno.test("a viewer that zooms, or shows another tab, sizes only what it shows", async () => {
  await using stage = new Stage(["main one#a one#b", "other one#c"]);
  const large = await stage.seat(), small = await stage.seat({ size: { cols: 60, rows: 21 } });
  await small.press("P z");
  same(["a", "b", "c"].map((name) => stage.one.sizeOf(name)), ["60x19", "79x39", "80x24"]);
  await large.press("P l");
  await small.press("P >");
  same(["a", "b", "c"].map((name) => stage.one.sizeOf(name)), ["80x39", "79x39", "60x19"]);
  same([large.shown, small.shown], ["a *b", "*c"]);
});

Deno.test("a hidden pane holds its session, is sent no screens, and catches up when shown", async () => {
  await using stage = new Stage(["main one#a", "other one#b"]);
  const seat = await stage.seat(), [, hidden] = stage.wall.panes;
  stage.one.print("b", "news");
  await stage.settle();
  same([stage.one.sessions.get("b")!.attachments.size, hidden.mirror.lines.length], [1, 0]);
  await seat.press("P >");
  equal(plainText(hidden.mirror.lines[0]), "news");
});

Deno.test("a pane leaves with its shell, a tab with its last pane, and the empty wall offers the picker", async () => {
  await using stage = new Stage(["main one#a", "other two#b"]);
  const seat = await stage.seat();
  stage.one.exit("a");
  await stage.settle();
  same([stage.tabs, seat.shown], [["other two#b"], "*b"]);
  stage.two.exit("b");
  await stage.settle();
  same([stage.tabs, seat.scene.popup?.title], [[], "Hosts"]);
});

Deno.test("a host that goes is named on the bar, keeps its panes, and comes back by itself", async () => {
  await using stage = new Stage(["main one#a", "other two#b"]);
  const seat = await stage.seat();
  stage.two.cut();
  await stage.clock.pass(5000);
  same([seat.scene.bar.troubles, seat.scene.bar.tabs.map((tab) => tab.isTroubled)], [["two"], [
    false,
    true,
  ]]);
  stage.two.isDown = false;
  await stage.clock.pass(8000);
  same([seat.scene.bar.troubles, stage.wall.panes.map(({ state }) => state)], [[], [
    "live",
    "live",
  ]]);
});

Deno.test("keys typed at a new pane before its session exists arrive in order", async () => {
  await using stage = new Stage(["main one#a"]);
  await (await stage.seat()).press("P | l s Enter");
  same([stage.one.typedIn("a"), stage.one.typedIn("0")], ["", "ls\r"]);
});

Deno.test("a wall that closes while a session is being created keeps its pane", async () => {
  await using stage = new Stage(["main one#a"]);
  const { viewer } = await stage.seat(), splitting = viewer.run({ name: "split_beside", args: {} });
  await stage.wall.store.saved();
  await Promise.all([stage.wall.close(), splitting]);
  equal(allLeaves(new LayoutStore(stage.folder).layout).length, 2);
});

Deno.test("sessions that are added go into a grid, and then a new tab, before any is left unusable", async () => {
  await using stage = new Stage(["main one#0"]);
  const seat = await stage.seat({ size: { cols: 80, rows: 24 } });
  for (let i = 1; i < 9; i++) {
    stage.one.create(`${i}`);
    await seat.run(`add one#${i}`);
    ok(seat.scene.panes.every(({ body }) => body.cols >= 30 && body.rows >= 6), seat.shown);
  }
  same(stage.wall.tabs.map(({ name, panes }) => [name, panes.length]), [["main", 6], [
    "main.more",
    3,
  ]]);
});

Deno.test("undo steps back through tabs, moves and arrangements, but not through moves of the focus", async () => {
  await using stage = new Stage(["main one#a one#b one#c"]);
  const seat = await stage.seat(),
    trees = () => stage.wall.tabs.map(({ name, tree }) => ({ name, tree }));
  const before = [];
  for (const keys of ["P Space", "P n P !", "P &"]) {
    before.push(trees());
    await seat.press(keys);
  }
  for (const wanted of before.reverse()) {
    await seat.press("P n P u");
    await until(() => isDeepStrictEqual(trees(), wanted), "the undo");
  }
  await seat.press("P u");
  await until(() => seat.scene.notice === "nothing to undo", "the refusal");
});

Deno.test("a broadcast reaches each pane in its own encoding, but for those left out, and ends with the tab", async () => {
  await using stage = new Stage(["main one#a one#b two#c", "other one#d"]);
  const seat = await stage.seat(),
    typed = () => [...stage.one.typed, ...stage.two.typed];
  stage.one.print("b", "\x1b[?1h");
  await seat.press("P b");
  await seat.press("Up");
  same(typed(), ["\x1b[A", "\x1bOA", "", "\x1b[A"]);
  await seat.run("broadcast_pane two#c");
  await seat.press("x P > P < y");
  same(typed(), ["\x1b[Axy", "\x1bOAx", "", "\x1b[A"]);
});

Deno.test("the floating shell is kept while hidden, and a float that runs a command leaves with it", async () => {
  await using stage = new Stage(["main two#a"]);
  const seat = await stage.seat();
  await seat.press("P t x P t y P t z");
  same([seat.shown, stage.two.typedIn("float-main")], ["a *float-main", "xz"]);
  await seat.press("P t");
  await seat.run("shell float -- make all");
  same(stage.two.sessions.get("float-main.run0")!.launch, ["/bin/sh", "-c", "make all"]);
  stage.two.exit("float-main.run0");
  await stage.settle();
  same([seat.shown, stage.tabs], ["*a", ["main two#a"]]);
});

Deno.test("the palette finds a command by its words, and asks for what that lacks", async () => {
  await using stage = new Stage(["main one#a"]);
  const seat = await stage.seat();
  await seat.press("P :");
  equal(seat.listed.length, Object.values(COMMANDS).filter(({ isForPages }) => !isForPages).length);
  await seat.type("rename tab");
  await seat.press("Enter a p i Enter");
  same([stage.tabs, seat.scene.popup], [["api one#a"], undefined]);
});

Deno.test("a prompt does nothing once the pane that it was for has left", async () => {
  await using stage = new Stage(["main one#a one#b"]);
  const seat = await stage.seat();
  await seat.press("P , x");
  stage.one.exit("a");
  await stage.settle();
  await seat.press("Enter");
  same(stage.tabs, ["main one#b"]);
});

Deno.test("a pane that comes during a broadcast is left out of it", async () => {
  await using stage = new Stage(["main one#a"]);
  const seat = await stage.seat(), other = await stage.seat();
  await seat.press("P b");
  await other.press("P |");
  await seat.press("x");
  same(stage.one.typed, ["x", ""]);
});

Deno.test("removing a new pane keeps what its neighbours have been given since", async () => {
  await using stage = new Stage(["main one#a"]);
  const seat = await stage.seat();
  await seat.press("P |");
  stage.wall.edit([{ do: "recipe", key: stage.wall.panes[0].key, run: "make" }]);
  await seat.press("P x");
  same(allLeaves(stage.wall.store.layout).map(({ run }) => run), ["make"]);
});

Deno.test("the keys show after a pause with the prefix pending", async () => {
  await using stage = new Stage(["main one#a"]);
  const seat = await stage.seat();
  await seat.press("P");
  same([seat.scene.bar.mode, seat.scene.keys], ["prefix", undefined]);
  await stage.clock.pass(1000);
  ok(seat.scene.keys!.some(([keys, does]) => keys === "c" && does === "new tab"));
});

Deno.test("tmux's keymap has its prefix and its windows as tabs, and a user's key beats either", async () => {
  await using stage = new Stage(
    ["main one#a", "other one#b"],
    'keymap = "tmux"\n[keys]\nzoom = "n"\n[direct_keys]\n"tab main" = "F1"',
  );
  const seat = await stage.seat();
  await seat.press("C-b 1");
  equal(seat.shown, "*b");
  await seat.press("C-b n");
  equal(seat.shown, "*b");
  await seat.press("F1 C-b F1");
  same([seat.shown, stage.one.typedIn("a")], ["*a", "\x1bOP"]);
});

Deno.test("a read-only viewer can look around, and neither types nor changes anything", async () => {
  await using stage = new Stage(["main one#a", "other one#b"]);
  const seat = await stage.seat({ readOnly: true, passive: true });
  await seat.press("x P > y P x P c");
  same([seat.shown, stage.tabs], ["*b", ["main one#a", "other one#b"]]);
  same(stage.one.typed, ["", ""]);
});

// deno-fmt-ignore
const STEPS = [
  "split_beside", "split_below", "new_tab", "remove", "end", "remove_tab", "break_pane", "move --tab main",
  "move --tab t", "rename_tab t", "rename_tab u", "rename r", "rename a", "add one#a", "add two#b --tab t",
  "next_tab", "last_tab", "move_tab_left", "focus_next", "focus_left", "last_pane", "zoom", "float", "broadcast",
  "swap_next", "wider 9", "shorter 5", "even", "next_arrangement", "undo",
];

property(
  "after any commands from two viewers the panes tile, each focus exists, and the file is the model",
  listOf(fc.tuple(fc.nat(1), fc.constantFrom(...STEPS), fc.boolean()), 14),
  async (steps) => {
    await using stage = new Stage(["main one#a two#b", "t one#c one#a"]);
    const seats = [await stage.seat(), await stage.seat({ size: { cols: 61, rows: 17 } })],
      running = [];
    for (const [who, line, waits] of steps) {
      running.push(seats[who].viewer.run(parseInvocation(line, COMMANDS)));
      if (waits) await stage.settle();
    }
    await stage.finish(Promise.all(running));
    await stage.settle();
    const { wall } = stage;
    for (const { viewer: { arrangement: { layers, area }, focus, tab } } of seats) {
      equal(wall.panes.includes(focus.pane!), wall.tabs.length > 0);
      const frames = layers.filter(({ pane }) => !pane.isFloat).map(({ frame }) => frame);
      // Each tile but the last across has a rail after it.
      const owners = (x: number, y: number) =>
        frames.filter((frame) => covers({ ...frame, cols: frame.cols + 1 }, { x, y })).length;
      for (let cell = 0; tab && cell < area.cols * area.rows; cell++) {
        equal(owners(cell % area.cols, Math.floor(cell / area.cols)), 1);
      }
      ok(!tab || layers.some(({ pane }) => pane === focus.pane));
    }
    const saved = new LayoutStore(stage.folder).layout;
    same(
      saved.tabs.map(({ name, tree }) => [name, leavesOf(tree).map(({ key }) => key)]),
      wall.tabs.map(({ name, panes }) => [name, panes.map(({ key }) => key)]),
    );
    equal(formatLayout(saved, wall.names), formatLayout(wall.store.layout, wall.names));
  },
  40,
);
