import { deepStrictEqual as same, doesNotMatch, strictEqual as equal } from "node:assert";
import { Laptop, until } from "../support/laptop.ts";
import { MockDaemon } from "../support/mock_daemon.ts";
import { isLive } from "../support/panes.ts";
import {
  answers,
  PREFIX,
  saveWall,
  sessions,
  stateFile,
  untilLive,
  untilSaved,
} from "../support/remote.ts";

const REFUSAL = /1 other client\(s\) attached to main - press again/;

Deno.test("a session that only this pane holds ends at one press, even if it ignores signals", async () => {
  await using box = new Laptop();
  const wall = box.open(["-s", "main"]);
  await untilLive(wall, 1);
  wall.type("trap '' HUP TERM; echo deaf-$((1+1)); while :; do sleep 1; done\r");
  await wall.waitFor("deaf-2");
  await until(() => stateFile(box, "layout").includes("#main"), "the pane to be saved");
  wall.type(`${PREFIX}X`);
  await until(() => !stateFile(box, "layout").includes("#main"), "the pane to leave");
  same(await sessions(box), []);
});

Deno.test("a session that others hold takes a second press, within the window", async () => {
  await using box = new Laptop();
  const other = box.open(["-s", "main"]);
  await untilLive(other, 1);
  await untilSaved(box, "layout", "#main");
  const wall = box.open([]);
  await untilLive(wall, 1);
  wall.type(`${PREFIX}X`);
  await wall.waitFor(REFUSAL);
  // The notice lasts as long as the window.
  await until(() => !REFUSAL.test(wall.text()), "the notice to go");
  wall.type(`${PREFIX}X`);
  await wall.waitFor(REFUSAL);
  wall.type(`${PREFIX}X`);
  await until(() => !other.text().includes("#main"), "the other wall's pane to leave");
  await wall.waitFor("Hosts");
  doesNotMatch(wall.text(), REFUSAL);
  same(await sessions(box), []);
});

Deno.test("the picker counts this wall's own pane, and keeps a window for each session", async () => {
  await using box = new Laptop();
  for (const name of ["main", "other", "spare"]) await box.run(["a", "new", name]);
  saveWall(box, ["main", "other"].map((name) => `--sock ${box.env.MUX_SOCK}#${name}`));
  const wall = box.open([]);
  await untilLive(wall, 2);
  wall.type(`${PREFIX}s\r`);
  await wall.waitFor("spare");
  wall.type("Gx");
  await wall.waitFor("[ending spare]");
  await wall.waitFor(/> other/);
  wall.type("gx");
  await wall.waitFor(REFUSAL);
  wall.type("jx");
  await wall.waitFor("attached to other");
  wall.type("x");
  await until(async () => `${await sessions(box)}` === "main", "only main to be left");
  await until(() => !stateFile(box, "layout").includes("#other"), "its pane to leave");
});

Deno.test("removing a pane ends nothing, and works on one that never connected", async () => {
  await using box = new Laptop();
  for (const name of ["main", "kept"]) await box.run(["a", "new", name]);
  const local = `--sock ${box.env.MUX_SOCK}`;
  saveWall(box, [`--sock ${box.home}/none.sock#lost`, `${local}#main`, `${local}#kept`]);
  const wall = box.open([]);
  await untilLive(wall, 2);
  wall.type(`${PREFIX}X`);
  await wall.waitFor("nothing ended");
  wall.type(`${PREFIX}x${PREFIX}1${PREFIX}x`);
  await wall.waitFor("[pane removed - the session is still on its daemon]");
  await answers(wall);
  await until(() => !/#lost|#main/.test(stateFile(box, "layout")), "the save");
  same((await sessions(box)).sort(), ["kept", "main"]);
});

Deno.test("a daemon that ignores the request is called too old, and the pane stays", async () => {
  await using box = new Laptop();
  using daemon = new MockDaemon(`${box.home}/old.sock`);
  saveWall(box, [`--sock ${daemon.path}#main`]);
  const wall = box.open([]);
  await untilLive(wall, 1);
  wall.type(`${PREFIX}X`);
  await wall.waitFor("[daemon too old to end a session]");
  await isLive(wall, "main");
  equal(daemon.attachments.length, 1);
});
