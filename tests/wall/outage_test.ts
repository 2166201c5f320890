import { deepStrictEqual as same, ok, strictEqual as equal } from "node:assert";
import { existsSync } from "node:fs";
import { Desk } from "../support/desk.ts";
import { arranged, becomes, isLive, shows } from "../support/panes.ts";
import { answers, PREFIX, saveWall, untilLive } from "../support/remote.ts";

Deno.test("a gone pane takes Enter and x at the start of a line, and swallows every other key", async () => {
  await using box = new Desk();
  saveWall(box, [`${box.local}#a`, `${box.local}#b`]);
  const wall = box.open([]);
  for (const name of ["a", "b"]) await shows(wall, name, RegExp(`\\[gone\\][^]*${name} is gone`));
  same(await box.names(), []);
  wall.type("junk x\r\rstty size\r");
  await shows(wall, "a", "29 75");
  ok(!wall.text().includes("junk"));
  wall.type(`${PREFIX}2x`);
  await arranged(wall, "*a 150x29");
  await becomes(async () => [box.saved(), await box.names()], [["a"], ["a"]]);
});

Deno.test("a shell that is killed from outside is gone, and its pane joins a successor", async () => {
  await using box = new Desk();
  const signals = ["SIGHUP", "SIGTERM", "SIGKILL"] as const;
  for (const name of signals) await box.create(name, ["cat"]);
  const wall = await box.wall([...signals]), saved = box.layout();
  for (const signal of signals) Deno.kill((await box.session(signal)).pid, signal);
  for (const name of signals) await shows(wall, name, "[gone]");
  equal(box.layout(), saved);
  await box.create("SIGHUP");
  await isLive(wall, "SIGHUP");
  await answers(wall);
});

Deno.test("a poll starts no daemon; Enter on an unreachable pane does", async () => {
  await using box = new Desk();
  await box.create("a");
  saveWall(box, [`${box.local}#a`, `${box.other}#far`]);
  const wall = box.open([]);
  await shows(wall, "far", /\[unreachable\][^]*other\.sock is unreachable/);
  await answers(wall);
  wall.type(`${PREFIX}2x`);
  await wall.waitFor("[keys dropped - the host is unreachable]");
  ok(!existsSync(box.otherSocket));
  wall.type("\r\r");
  await shows(wall, "far", "far is gone");
  same(await box.names(box.otherSocket), []);
  wall.type("\r");
  await untilLive(wall, 2);
  await answers(wall);
});

for (const how of ["stop --force", "SIGTERM", "SIGKILL"] as const) {
  Deno.test(`a daemon ended by ${how} leaves the layout whole`, async () => {
    await using box = new Desk();
    const wall = await box.wall(["a", "b"]), saved = box.shape();
    if (how === "stop --force") await box.mux("d", "stop", "--force");
    else Deno.kill(await box.daemonPid(), how);
    for (const name of ["a", "b"]) await shows(wall, name, "[unreachable]");
    // The new daemon gives out the old ids again, and reports one of them as ended.
    await box.create("short", ["true"]);
    await box.create("b");
    await shows(wall, "a", "[gone]");
    await isLive(wall, "b");
    wall.type(`${PREFIX}d`);
    equal(await wall.exited(), 0);
    equal(box.shape(), saved);
    same(await box.names(), ["b"]);
  });
}

Deno.test("a frozen daemon delays no focus move and no other pane, and comes back", async () => {
  await using box = new Desk();
  await box.create("a");
  await box.create("far", undefined, box.otherSocket);
  saveWall(box, [`${box.other}#far`, `${box.local}#a`]);
  const wall = box.open([]), pid = await box.daemonPid(box.otherSocket);
  await untilLive(wall, 2);
  await answers(wall);
  Deno.kill(pid, "SIGSTOP");
  try {
    await answers(wall, 2);
    await shows(wall, "far", "[unreachable]");
  } finally {
    Deno.kill(pid, "SIGCONT");
  }
  await isLive(wall, "far");
  await shows(wall, "far", /sum\d+/);
  await answers(wall, 1);
});

Deno.test("a birth that the daemon refuses is a notice, and leaves no pane behind", async () => {
  await using box = new Desk();
  Deno.writeTextFileSync(`${box.home}/broken`, "\0", { mode: 0o755 });
  const wall = box.open([], { env: { SHELL: `${box.home}/broken` } });
  await wall.waitFor("cannot run");
  await becomes(() => box.saved(), []);
  wall.type(`${PREFIX}d`);
  equal(await wall.exited(), 0);
});
