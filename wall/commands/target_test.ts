import { deepStrictEqual as same, equal, rejects } from "node:assert";
import { allLeaves } from "../../state/layout/layout.ts";
import { Stage } from "../../tests/support/stage.ts";
import { replyTo } from "../app/control/server.ts";

Deno.test("a script's end ends the session that it runs in, and not the one with the focus", async () => {
  await using stage = new Stage(["main one#a one#b"]);
  await stage.seat();
  const { name, uid } = stage.one.sessions.get("b")!;
  const request = { kind: "command", name: "end", args: {}, caller: { name, uid } } as const;
  equal((await stage.finish(replyTo(stage.wall, request))).error, undefined);
  same([...stage.one.sessions.keys()], ["a"]);
});

for (const line of ["end", "remove", "rename x", "rename_tab x", "remove_tab"]) {
  Deno.test(`from outside a session, \`${line}\` names its target or is refused`, async () => {
    await using stage = new Stage(["main one#a one#b"]);
    await stage.seat();
    await rejects(stage.finish(stage.script(line)), /when it is run outside a session/);
    same(stage.tabs, ["main one#a one#b"]);
  });
}

Deno.test("a session that is off the wall is not taken to mean the focus", async () => {
  await using stage = new Stage(["main one#a"]);
  const { name, uid } = stage.one.create("off");
  await stage.seat();
  await rejects(stage.finish(stage.script("end", { name, uid })), /off is not on the wall/);
});

Deno.test("a script's new session is on this machine unless it says where, wherever the focus is", async () => {
  await using stage = new Stage(["main two#a"]);
  await stage.seat();
  const lines = ["new_tab t -- make", "split", "new_tab u --host two --name job"];
  const places = [];
  for (const line of lines) places.push((await stage.finish(stage.script(line))).lines[0]);
  same(places, ["local#0", "local#1", "two#job"]);
});

Deno.test("edits that only arrange need no wall, and take the tab last used", async () => {
  await using stage = new Stage(["main one#a one#b"]);
  await stage.finish(stage.closeWall(stage.wall));
  for (const line of ["swap_next", "wider 10 one#b"]) await stage.finish(stage.script(line));
  const [b, a] = allLeaves(stage.layout);
  same([b.session, b.weight > a.weight], ["b", true]);
});
