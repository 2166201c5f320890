/** A pane, a float and a share go by ids, whatever happens to names. */

import { applyEdits } from "../../state/layout/edits.ts";
import { deepStrictEqual as same, equal, match, ok, rejects } from "node:assert";
import { allLeaves } from "../../state/layout/layout.ts";
import { plainText } from "../../term/painting/dump.ts";
import { allRows } from "../../tests/support/emulator.ts";
import { Stage } from "../../tests/support/stage.ts";
import { Grants } from "../../web/grants.ts";

const SIZE = { cols: 160, rows: 41 };

/** A stage whose wall has bound its panes, and closed. */
async function closedStage(tabs: string[]) {
  const stage = new Stage(tabs);
  await stage.seat();
  await stage.finish(stage.closeWall(stage.wall));
  return stage;
}

Deno.test("with two walls open, a split just after a rename is a new pane, and has the text", async () => {
  await using stage = new Stage(["main one#0 one#1 one#2"]);
  const seat = await stage.seat();
  await stage.seat({}, stage.openWall());
  await seat.press("P 3");
  await seat.run("rename api");
  await seat.press("P | l s Enter");
  same([stage.tabs, stage.one.typedIn("2"), stage.one.typedIn("api")], [
    ["main one#0 one#1 one#api one#2"],
    "ls\r",
    "",
  ]);
});

Deno.test("a pane follows a rename that no wall saw, though the name has been used again", async () => {
  await using stage = await closedStage(["main one#api"]);
  stage.one.rename("api", "old");
  stage.one.create("api");
  equal((await stage.seat({}, stage.openWall())).shown, "*old");
});

Deno.test("a pane finds the saved history of a session that was renamed before its daemon stopped", async () => {
  await using stage = await closedStage(["main one#api"]);
  stage.one.sessions.get("api")!.keep = "history";
  stage.one.print("api", "its history\r\n");
  stage.one.rename("api", "old");
  await stage.one.restart();
  const seat = await stage.seat({}, stage.openWall());
  await seat.press("Enter");
  await stage.until(() => stage.one.sessions.has("old"));
  match(allRows(stage.one.sessions.get("old")!.terminal).map(plainText).join("\n"), /its history/);
});

Deno.test("a session that has got its number by itself never takes another's pane", async () => {
  await using stage = await closedStage(["main two#0 one#a"]);
  await stage.two.restart();
  stage.two.create("0", { isAutomatic: true });
  const seat = await stage.seat({}, stage.openWall());
  await seat.type("ls");
  same([seat.scene.panes[0].state, stage.two.typedIn("0")], ["gone", ""]);
});

Deno.test("a new session whose name was chosen takes the gone pane of that name, which says so", async () => {
  await using stage = new Stage(["main one#job"]);
  const seat = await stage.seat();
  await stage.one.restart();
  stage.one.create("job");
  await stage.until(() => seat.scene.panes[0].tags.includes("new session"));
  await seat.type("a");
  same([stage.one.typedIn("job"), seat.scene.panes[0].tags], ["a", []]);
});

Deno.test("after a dead link, typing goes to the renamed session and not to the new one of its name", async () => {
  await using stage = new Stage(["main two#job"]);
  const seat = await stage.seat();
  stage.two.cut();
  stage.two.rename("job", "old");
  stage.two.create("job");
  stage.two.isDown = false;
  await stage.clock.pass(1000);
  await seat.type("a");
  same([stage.two.typedIn("old"), stage.two.typedIn("job")], ["a", ""]);
});

Deno.test("a pane that two scripts move at once is in one tab", async () => {
  await using stage = await closedStage(["main one#a one#b", "x one#c", "y one#d"]);
  await stage.finish(Promise.all(["x", "y"].map((tab) => stage.script(`move one#a --tab ${tab}`))));
  equal(allLeaves(stage.layout).filter(({ session }) => session === "a").length, 1);
});

Deno.test("a share ends when its tab's only pane moves to a new tab", async () => {
  await using stage = new Stage(["demo one#a", "other one#b"]);
  const seat = await stage.seat(), grants = new Grants(stage.wall, () => {});
  const grant = grants.add("token", stage.wall.tabs[0]);
  await seat.run("rename_tab shown");
  ok(grants.holds(grant));
  await seat.run("move --tab private");
  ok(!grants.holds(grant));
});

Deno.test("a floating shell stays with its tab through a rename, and leaves and returns with it", async () => {
  await using stage = new Stage(["main one#a", "other one#b"]);
  const seat = await stage.seat();
  await seat.press("P t a Enter P t");
  await stage.finish(stage.script("rename_tab api --tab main"));
  await seat.press("P t b Enter P t P &");
  same(stage.wall.panesAndFloats.map(({ name }) => name), ["b"]);
  await stage.finish(stage.script("undo"));
  await seat.run("tab api");
  await seat.press("P t c");
  equal(stage.one.typedIn("float-api"), "a\rb\rc");
});

Deno.test("a session that has exited while no wall was open leaves no pane", async () => {
  await using stage = await closedStage(["main one#a"]);
  await stage.finish(stage.script("split one#a --name job -- sleep 0.5"));
  stage.one.exit("job");
  const seat = await stage.seat({ size: SIZE }, stage.openWall());
  await stage.until(() => seat.shown === "*a");
});

Deno.test("a tab's name is any line of text, and one that fits two tabs is refused with both", async () => {
  await using stage = new Stage(["t one#a", "t one#b"]);
  await rejects(stage.finish(stage.script("even t")), /2 tabs are named t: @\w+ \(a\), @\w+ \(b\)/);
  await stage.finish(stage.script(`rename_tab '日本 #2' --tab @${stage.layout.tabs[1].id}`));
  same(stage.layout.tabs.map(({ name }) => name), ["t", "日本 #2"]);
});

Deno.test("undo to a step from before a pane was bound keeps its session", async () => {
  await using stage = new Stage(["main one#x one#b"]);
  await stage.finish(stage.closeWall(stage.wall));
  await stage.finish(stage.script("tile rows"));
  const seat = await stage.seat({}, stage.openWall());
  stage.one.rename("x", "y");
  stage.one.create("x");
  await stage.finish(stage.script("undo"));
  equal(seat.shown, "*y b");
});

Deno.test("a pane that was written by hand, and is gone, is not taken by a number that comes later", async () => {
  await using stage = new Stage(["main one#a"]);
  const seat = await stage.seat();
  Deno.writeTextFileSync(`${stage.folder}/layout`, "mux-layout 1\npane one#1\n");
  await stage.until(() => seat.scene.panes[0].state === "gone");
  stage.one.create("1", { isAutomatic: true });
  await stage.settle();
  equal(seat.scene.panes[0].state, "gone");
});

Deno.test("an undo leaves a pane with the new session that has taken it", async () => {
  await using stage = new Stage(["main one#job two#b"]);
  await stage.seat();
  await stage.one.restart();
  await stage.finish(stage.script("remove two#b"));
  const { uid } = stage.one.create("job");
  await stage.until(() => allLeaves(stage.layout)[0].uid === uid);
  stage.one.rename("job", "other");
  await stage.finish(stage.script("undo"));
  const leaves = allLeaves(stage.layout);
  same([leaves.length, leaves[0].uid], [2, uid]);
});

Deno.test("tabs that are renumbered from one id get different ones", async () => {
  await using stage = new Stage(["main one#a"]);
  const [tab] = stage.layout.tabs,
    edit = { do: "renumber", tab: tab.id, keys: [tab.focus], salt: "w" } as const;
  const { tabs } = applyEdits({ ...stage.layout, tabs: [tab, tab] }, [edit, edit]);
  equal(new Set(tabs.flatMap(({ id, focus }) => [id, focus])).size, 4);
});
