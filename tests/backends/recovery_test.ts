/** Backend panes when sessions, hosts, links and files change under them. */

import { deepStrictEqual as same, doesNotMatch, match, strictEqual as equal } from "node:assert";
import { BackendBox, CREATE, descriptors, detach, NEEDS, opened } from "../support/backends.ts";
import { Laptop, until } from "../support/laptop.ts";
import { becomes } from "../support/panes.ts";
import { everyCopyOf, testWith } from "../support/programs.ts";
import { TcpRelay } from "../support/relay.ts";
import { answers, PREFIX, saveWall, stateFile, untilLive } from "../support/remote.ts";

testWith(
  NEEDS,
  "an exit is inspected: a detach keeps the pane, and a finished session takes it away",
  async () => {
    await using far = await BackendBox.start();
    await using box = new Laptop(far.sshd.clientConfig());
    const wall = await opened(box, ["box#main", ...CREATE]);
    wall.type("\x02d");
    await wall.waitFor("tmux:main is detached");
    await becomes(() => descriptors(box)[0].detached, true);
    wall.type("\r");
    await wall.waitFor("[main]");
    wall.type("exit\r");
    await wall.waitFor("The wall is empty");
    await becomes(() => descriptors(box), []);
  },
);

testWith(
  NEEDS,
  "a session made again under its old name is neither attached nor owned",
  async () => {
    await using far = await BackendBox.start();
    await using box = new Laptop(far.sshd.clientConfig());
    await far.sh("tmux new -d -s other");
    await detach(await opened(box, ["box#main", ...CREATE]));
    await far.sh("tmux kill-session -t =main; tmux new -d -s main");
    for (let run = 0; run < 2; run++) {
      const wall = box.open([]);
      await wall.waitFor(/its session has ended[^]*Attach to main/);
      await detach(wall);
    }
    match((await box.run(["a", "end", "main", "--host", "box"])).stderr, /mux did not create main/);
    same(await far.tmuxNames(), ["main", "other"]);
  },
);

testWith(
  NEEDS,
  "a host that now leads elsewhere is not attached to, and the reference is kept",
  async () => {
    await using far = await BackendBox.start();
    using relay = await TcpRelay.start(far.sshd.port);
    await using box = new Laptop(far.sshd.clientConfig());
    await detach(await opened(box, ["box", ...CREATE]));
    const [saved] = descriptors(box);
    Deno.writeTextFileSync(`${box.home}/ssh_config`, far.sshd.clientConfig({ Port: relay.port }));
    const wall = box.open([]);
    await wall.waitFor(/the session is on[^]*Retry/);
    same(descriptors(box), [saved]);
    wall.type(`${PREFIX}X`);
    await detach(wall);
    equal((await far.tmuxNames()).length, 1);
  },
);

testWith(
  NEEDS,
  "a host that is away at the start, or goes later, comes back by itself",
  async () => {
    await using far = await BackendBox.start();
    using relay = await TcpRelay.start(far.sshd.port);
    await using box = new Laptop(far.sshd.clientConfig({ Port: relay.port }));
    await detach(await opened(box, ["box#main", ...CREATE]));
    relay.cut();
    const wall = box.open([]);
    for (let round = 0; round < 2; round++) {
      relay.cut();
      await wall.waitFor("box is unreachable");
      relay.restore();
      await untilLive(wall, 1);
      await wall.waitFor("[main]");
      await answers(wall);
    }
    same(await far.tmuxNames(), ["main"]);
  },
);

testWith(
  NEEDS,
  "a cold start opens no connection, and a pane never shown can be closed",
  async () => {
    await using far = await BackendBox.start();
    await using box = new Laptop(far.sshd.clientConfig());
    await detach(await opened(box, ["box#main", ...CREATE]));
    const wall = await opened(box, ["-s", "here"]);
    await wall.waitFor("1 box#tmux:main");
    equal(far.sshd.logins(), 1);
    const listed = JSON.parse((await box.run(["a", "list", "--host", "box", "--json"])).stdout);
    same(listed, [{ name: "main", backend: "tmux", managed: true, windows: 1, clients: 0 }]);
    equal((await box.run(["a", "end", "main", "--host", "box"])).code, 0);
    same(await far.tmuxNames(), []);
    await wall.waitFor((text) => !text.includes("tmux:main"));
  },
);

testWith(NEEDS, "a close finishes after the wall has left, even if its link is dead", async () => {
  await using far = await BackendBox.start();
  using relay = await TcpRelay.start(far.sshd.port);
  await using box = new Laptop(far.sshd.clientConfig({ Port: relay.port }));
  const wall = await opened(box, ["box", ...CREATE]);
  relay.stall();
  wall.type(`${PREFIX}X`);
  await wall.waitFor("The wall is empty");
  await detach(wall);
  equal((await far.tmuxNames()).length, 1);
  relay.restore();
  await until(async () => (await far.tmuxNames()).length === 0, "the session to end");
});

testWith(
  NEEDS,
  "a backend that is missing, too old, babbles or hangs says so, and the reference is kept",
  async () => {
    await using far = await BackendBox.start();
    await using box = new Laptop(far.sshd.clientConfig());
    await detach(await opened(box, ["box#main", ...CREATE]));
    const saved = descriptors(box);
    far.shadow("tmux", "exit 127");
    const wall = box.open([]);
    await wall.waitFor("tmux is not installed there");
    far.shadow("tmux", "echo tmux 1.8");
    match((await box.run(["a", "end", "main", "--host", "box"])).stderr, /tmux 1.8 is too old/);
    wall.type("\r");
    await wall.waitFor("tmux 1.8 is too old");
    const faults = {
      "exec yes": "more than the limit",
      "echo what": "not a listing",
      "exec sleep 60": "does not answer",
    };
    for (const [body, said] of Object.entries(faults)) {
      far.shadow("tmux", `[ "$1" = -V ] && exec echo tmux 3.3; ${body}`);
      wall.type("\r");
      await wall.waitFor(said);
    }
    same(descriptors(box), saved);
    far.shadow("tmux");
    wall.type("\r");
    await wall.waitFor("#tmux:main ━");
  },
);

testWith(NEEDS, "two open walls create one session for a new pane", async () => {
  await using far = await BackendBox.start();
  await using box = new Laptop(far.sshd.clientConfig());
  const walls = [await opened(box, ["box#main", ...CREATE]), await opened(box, [])];
  // Slow enough for the second wall to see the pane while it has no session.
  far.shadow("tmux", `[ "$2" != new-session ] || sleep 1.5; exec ${everyCopyOf("tmux")[0]} "$@"`);
  walls[0].type(`${PREFIX}|`);
  for (const wall of walls) await untilLive(wall, 2);
  equal((await far.tmuxNames()).length, 2);
  await becomes(() => descriptors(box).map(({ reference }) => !!reference?.token), [true, true]);
});

testWith(
  NEEDS,
  "a pane that has moved on to another session when its own ended is cut off",
  async () => {
    await using far = await BackendBox.start();
    await using box = new Laptop(far.sshd.clientConfig());
    const wall = await opened(box, ["box#main", ...CREATE]);
    await far.sh(
      "tmux new -d -s next; tmux set -g detach-on-destroy off; tmux kill-session -t main",
    );
    await wall.waitFor(/\[failed\][^]*its session has gone/);
    await until(async () => await far.sh("tmux list-clients") === "", "the carrier to end");
  },
);

Deno.test("an unknown kind, a missing descriptor or a newer file fails only that pane", async () => {
  await using box = new Laptop();
  await box.run(["a", "new", "main"]);
  saveWall(box, [`--sock ${box.env.MUX_SOCK}#main`, "box#screen:1", "box#tmux:1"]);
  let wall = box.open([]);
  await wall.waitFor(/unsupported backend screen/);
  await wall.waitFor(/has no[^]*descriptor/);
  await answers(wall);
  await detach(wall);
  const newer = '{"version": 2, "workspaces": {}}';
  Deno.writeTextFileSync(`${box.env.XDG_STATE_HOME}/mux/workspaces.json`, newer);
  wall = box.open(["box", "--on-connect", "plain"]);
  await wall.waitFor(/unknown version 2/);
  await detach(wall);
  equal(stateFile(box, "workspaces.json"), newer);
  match((await box.run(["ls"])).stdout, /main .*\n +cannot tell if there are more .*version 2/);
  match((await box.run(["a", "end", "work"])).stderr, /nothing ended .*version 2/);
  await box.run(["d", "stop", "--force"]);
  match((await box.run(["ls"])).stdout, /: cannot tell \(.*version 2/);
  match((await box.run(["a", "list"])).stderr, /cannot tell: .*version 2/);
  doesNotMatch(stateFile(box, "layout"), /shell:/);
  const { code, stderr } = await box.run(["box", "--backend", "screen"]);
  same([code, stderr.split("\n")[0]], [2, "mux: unsupported backend screen"]);
});
