import { deepStrictEqual as same, doesNotMatch } from "node:assert";
import { Desk } from "../support/desk.ts";
import { arranged, becomes, isLive, shows } from "../support/panes.ts";
import { PREFIX, saveWall, script, untilLive } from "../support/remote.ts";

const REFUSALS = {
  "key rejected": "Permission denied (publickey).",
  "connection refused": "ssh: connect to host box port 22: Connection refused",
};

for (const [reason, said] of Object.entries(REFUSALS)) {
  Deno.test(`a new pane that fails with ${reason} leaves the layout as it was`, async () => {
    await using box = new Desk();
    box.env.MUX_SSH = script(box, `echo '${said}' >&2; exit 255`);
    saveWall(box, [], ["box"]);
    const layout = "mux-layout 3\ntab main\n  beside\n    pane box#a\n    pane box#b\n  focus 0\n";
    box.write(box.layoutPath, layout);
    const wall = box.open([]);
    await shows(wall, "a", "[unreachable]");
    for (const keys of ["|", "sc"]) {
      await wall.waitFor((text) => !text.includes(`[${reason}]`));
      wall.type(`${PREFIX}1${PREFIX}${keys}`);
      await wall.waitFor(`[${reason}]`);
      await arranged(wall, "*a 75x29", "b 74x29");
      doesNotMatch(wall.text(), /zoom/);
      await becomes(() => box.shape(), layout);
    }
  });
}

Deno.test("a split whose shell exits gives its room back to the pane that it halved", async () => {
  await using box = new Desk();
  const wall = await box.wall(["a", "b"]);
  wall.type(`${PREFIX}|`);
  await untilLive(wall, 3);
  wall.type("exit\r");
  await arranged(wall, "*a 75x29", "b 74x29");
});

Deno.test("a new pane whose name turns out to be taken gets the next free one", async () => {
  await using box = new Desk();
  saveWall(box, [`${box.other}#a`]);
  const wall = box.open([]);
  await shows(wall, "a", "[unreachable]");
  // The wall learns of these only by asking for one of their names.
  Deno.kill(wall.pid, "SIGSTOP");
  try {
    for (const name of ["0", "1"]) await box.create(name, ["cat"], box.otherSocket);
    wall.type(`${PREFIX}|`);
  } finally {
    Deno.kill(wall.pid, "SIGCONT");
  }
  await isLive(wall, "2");
  await becomes(() => box.saved(), ["a", "2"]);
  same((await box.list(box.otherSocket)).map(({ clients }) => clients), [0, 0, 1]);
});
