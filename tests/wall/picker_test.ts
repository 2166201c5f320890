import { deepStrictEqual as same, match, ok, strictEqual as equal } from "node:assert";
import { Laptop, until } from "../support/laptop.ts";
import { becomes, isLive } from "../support/panes.ts";
import { testWith } from "../support/programs.ts";
import {
  answers,
  ESCAPE,
  PREFIX,
  saveWall,
  sessions,
  stateFile,
  untilLive,
  untilSaved,
} from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";

testWith(
  ["sshd"],
  "the picker filters, previews without holding or resizing, and joins",
  async () => {
    await using sshd = await Sshd.start();
    await using box = new Laptop(sshd.clientConfig());
    await sshd.mux("a", "new", "alpha");
    await sshd.mux("a", "new", "train", "--size", "61x17");
    saveWall(box, [], ["box"]);
    const wall = box.open([]);
    await wall.waitFor(/Hosts[^]*box +2 sessions/);
    wall.type("\r");
    await wall.waitFor(/Sessions on box[^]*alpha +0 client\(s\)[^]*train/);
    wall.type("/trn");
    await until(() => /> train/.test(wall.text()) && !/alpha/.test(wall.text()), "the filter");
    await sshd.mux("a", "send", "train", "echo epoch-$((6*7))", "--key", "Enter");
    await wall.waitFor("epoch-42");
    const { clients, cols, rows } = JSON.parse(await sshd.mux("a", "list", "--json"))[1];
    same({ clients, cols, rows }, { clients: 0, cols: 61, rows: 17 });

    wall.type("\r");
    await isLive(wall, "train");
    await answers(wall);
    await untilSaved(box, "layout", "box#train");
    wall.type(`${PREFIX}s\r`);
    await wall.waitFor(/train +on this wall · 1 client\(s\)/);
    wall.type("G\r");
    await until(() => !wall.text().includes("Sessions on"), "the picker to close");
    equal(stateFile(box, "layout").match(/pane /g)?.length, 1);
  },
);

testWith(
  ["sshd"],
  "the picker adds a host, creates on it, and forgets it while its sessions run on",
  async () => {
    await using sshd = await Sshd.start();
    await using box = new Laptop(sshd.clientConfig());
    for (const name of ["0", "2"]) await sshd.mux("a", "new", name);
    const wall = box.open([]);
    await untilLive(wall, 1);
    wall.type(`${PREFIX}sa-oProxyCommand=false\r`);
    await wall.waitFor("host not added");
    wall.type("\x15box\r");
    await wall.waitFor(/> box +2 sessions/);
    await becomes(() => stateFile(box, "hosts").trim().split("\n").slice(1), ["box"]);
    wall.type("c");
    await isLive(wall, "1");

    wall.type(`${PREFIX}sGx`);
    await wall.waitFor("[forgot box - its sessions run on]");
    await until(
      () => !/^box$|box#/m.test(stateFile(box, "hosts") + stateFile(box, "layout")),
      "no box",
    );
    match(await sshd.mux("a", "list"), /^1 /m);
  },
);

Deno.test("no key typed in the picker or the help reaches a session", async () => {
  await using box = new Laptop();
  const wall = box.open([]);
  await untilLive(wall, 1);
  wall.type(`${PREFIX}?`);
  await wall.waitFor("Keys: press Ctrl-\\");
  wall.type(`Z${PREFIX}sZZ\x1b[200~xZ\r\x1b[201~`);
  await wall.waitFor("Hosts");
  wall.type(ESCAPE);
  await until(() => !wall.text().includes("Hosts"), "the picker to close");
  await answers(wall);
  ok(!(await box.run(["a", "capture", "0"])).stdout.includes("Z"));
  same(await sessions(box), ["0"]);
});
