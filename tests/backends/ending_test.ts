/** Which session a name means, and what ending it takes. */

import {
  deepStrictEqual as same,
  doesNotMatch,
  match,
  ok,
  strictEqual as equal,
} from "node:assert";
import { BackendBox, CREATE, descriptors, detach, NEEDS, opened } from "../support/backends.ts";
import { Laptop, Screen, until } from "../support/laptop.ts";
import { becomes } from "../support/panes.ts";
import { testWith } from "../support/programs.ts";
import { TcpRelay } from "../support/relay.ts";
import { answers, PREFIX, untilSaved } from "../support/remote.ts";

testWith(NEEDS, "a name means the session that the host calls so now", async () => {
  await using far = await BackendBox.start();
  using relay = await TcpRelay.start(far.sshd.port);
  await using box = new Laptop(far.sshd.clientConfig({ Port: relay.port }));
  await detach(await opened(box, ["box#work", ...CREATE]));
  await far.sh("tmux rename-session -t =work old; tmux new -d -s work");

  relay.cut();
  let wall = box.open(["box#work", "--backend", "tmux"]);
  await wall.waitFor("box is unreachable");
  relay.restore();
  await wall.waitFor("work is now called old");
  await detach(wall);

  wall = await opened(box, ["box#work", "--backend", "tmux"]);
  await wall.waitFor("[work]");
  wall.type(`${PREFIX}X`);
  await wall.waitFor("mux did not create work");
  await detach(wall);

  wall = await opened(box, ["box#old", "--backend", "tmux"]);
  await wall.waitFor("[old]");
  wall.type(`${PREFIX}X`);
  await becomes(() => far.tmuxNames(), ["work"]);
});

testWith(
  NEEDS,
  "a tmux session that another client holds takes two presses, or --force",
  async () => {
    await using far = await BackendBox.start();
    await using box = new Laptop(far.sshd.clientConfig());
    const wall = await opened(box, ["box#main", ...CREATE]);
    const other = new Screen(["tmux", "attach"], { ...far.sshd.env, TERM: "xterm" });
    await using _ = { [Symbol.asyncDispose]: () => other.close() };
    await other.waitFor("[main]");
    await untilSaved(box, "workspaces.json", '"token"');
    const { code, stderr } = await box.run(["a", "end", "main", "--host", "box"]);
    same([code, stderr.split("\n")[0]], [1, "mux: 2 client(s) hold session main"]);
    wall.type(`${PREFIX}s\r`);
    await wall.waitFor("created by mux");
    wall.type("x");
    await wall.waitFor("1 other client(s) attached to main");
    wall.type(`q${PREFIX}X`);
    await wall.waitFor("1 other client(s) attached to tmux:main");
    same(await far.tmuxNames(), ["main"]);
    wall.type(`${PREFIX}X`);
    await becomes(() => far.tmuxNames(), []);

    await opened(box, ["box#next", ...CREATE]);
    await until(
      () => descriptors(box).some(({ name, reference }) => name === "next" && reference?.token),
      "the session to be saved",
    );
    const forced = await box.run(["a", "end", "next", "--host", "box", "--force"]);
    equal(forced.code, 0, forced.stderr);
    same(await far.tmuxNames(), []);
  },
);

testWith(NEEDS, "a plain shell that another wall shows takes two presses", async () => {
  await using far = await BackendBox.start();
  await using box = new Laptop(far.sshd.clientConfig());
  const wall = await opened(box, ["box", "--on-connect", "plain"]), other = await opened(box, []);
  const { stderr } = await box.run(["a", "end", descriptors(box)[0].id, "--host", "box"]);
  match(stderr, /2 client\(s\) hold/);
  wall.type(`${PREFIX}X`);
  await wall.waitFor("1 other client(s) attached");
  await answers(other);
  wall.type(`${PREFIX}X`);
  await other.waitFor("The wall is empty");
});

testWith(NEEDS, "a tmux server that has lost its socket keeps its pane and its owner", async () => {
  await using far = await BackendBox.start();
  await using box = new Laptop(far.sshd.clientConfig());
  const wall = await opened(box, ["box#main", ...CREATE]);
  const [pid, socket] = (await far.sh("tmux display -p '#{pid} #{socket_path}'")).split(" ");
  try {
    Deno.removeSync(socket);
    far.shadow("tmux", `echo >>polls; PATH=\${PATH#*:} exec tmux "$@"`);
    await box.open([]).waitFor("its tmux server runs, but cannot be reached");
    match((await box.run(["ls"])).stdout, /box: cannot tell \(main: its tmux server runs/);
    wall.type(`${PREFIX}X`);
    await wall.waitFor("nothing ended");
    await far.sh(": >polls");
    // Each of the two walls polls as often as it takes to cut off an attach that has strayed.
    await until(async () => Number(await far.sh("wc -l <polls")) >= 6, "more polls");
    await answers(wall);
    ok(descriptors(box)[0].reference?.token);
  } finally {
    Deno.kill(Number(pid), "SIGUSR1");
  }
  await becomes(() => far.tmuxNames(), ["main"]);
  equal((await box.run(["a", "end", "main", "--host", "box", "--force"])).code, 0);
});

testWith(NEEDS, "policy create does not make an ended session again unasked", async () => {
  await using far = await BackendBox.start();
  await using box = new Laptop(far.sshd.clientConfig());
  const wall = await opened(box, ["box#first", ...CREATE]);
  wall.type(`${PREFIX}x`);
  await detach(wall);
  await far.sh("tmux kill-server");
  await detach(await opened(box, ["box#second", ...CREATE]));
  await box.open(["box#first", ...CREATE]).waitFor("its session has ended");
  same(await far.tmuxNames(), ["second"]);
});

testWith(NEEDS, "a cancelled chooser leaves no connection, and makes no other", async () => {
  await using far = await BackendBox.start();
  await using box = new Laptop(far.sshd.clientConfig());
  const wall = box.open(["box", "--backend", "tmux"]);
  await wall.waitFor("Cancel");
  wall.type("G\r");
  await wall.waitFor("[cancelled]");
  await wall.waitFor(/box +not connected/);
  await until(() => far.sshd.log().includes("Disconnected from"), "the logout");
  equal(far.sshd.logins(), 1);
  wall.type("\r");
  await wall.waitFor(/Sessions on box[^]*no sessions · tmux/);
});

testWith(NEEDS, "an end that the backend takes and does not act on is an error", async () => {
  await using far = await BackendBox.start();
  await using box = new Laptop(far.sshd.clientConfig());
  await detach(await opened(box, ["box#main", ...CREATE]));
  far.shadow(
    "tmux",
    `case "$*" in *kill-session*) exit 0 ;; esac; PATH=\${PATH#*:} exec tmux "$@"`,
  );
  const { code, stderr } = await box.run(["a", "end", "box#main", "--force"]);
  same([code, /still running/.test(stderr)], [1, true]);
});

for (const backend of ["tmux", "zellij"]) {
  testWith(
    [...NEEDS, backend],
    `a ${backend} session that has just been made is ended, or the end fails`,
    async () => {
      await using far = await BackendBox.start();
      await using box = new Laptop(far.sshd.clientConfig());
      box.open(["box#fresh", "--backend", backend, "--on-connect", "create"]);
      await until(
        async () => (await box.run(["a", "end", "box#fresh", "--force"])).code === 0,
        "an end",
      );
      doesNotMatch(await far.sh(`${backend} ls 2>/dev/null | grep -v EXITED`), /fresh/);
    },
  );
}
