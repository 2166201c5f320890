/** Backend panes in everyday use, through a real sshd. */

import { deepStrictEqual as same, match, ok, strictEqual as equal } from "node:assert";
import {
  BackendBox,
  configure,
  CREATE,
  descriptors,
  detach,
  NEEDS,
  opened,
} from "../support/backends.ts";
import { Laptop, MUX, Screen, until } from "../support/laptop.ts";
import { becomes } from "../support/panes.ts";
import { testWith } from "../support/programs.ts";
import {
  answers,
  ESCAPE,
  PREFIX,
  saveWall,
  sessions,
  untilLive,
  useBuiltin,
} from "../support/remote.ts";

for (const client of ["OpenSSH", "the built-in client"]) {
  testWith(
    [...NEEDS, "zellij"],
    `mux, tmux and zellij panes come back, and only mux's own is ended, with ${client}`,
    async () => {
      await using far = await BackendBox.start();
      await using box = new Laptop(far.sshd.clientConfig());
      if (client !== "OpenSSH") useBuiltin(box);
      await far.sh("zellij attach -b theirs >/dev/null 2>&1");
      for (
        const [i, args] of [["-s", "own"], ["box#made", ...CREATE], [
          "box#theirs",
          "--backend",
          "zellij",
        ]].entries()
      ) {
        const wall = await opened(box, args);
        wall.type(`kept=pane${i + 1}; echo set-$kept\r`);
        await wall.waitFor(`set-pane${i + 1}`);
        await detach(wall);
      }
      const wall = box.open([]);
      await wall.waitFor("[zoom]");
      wall.type(`${PREFIX}z`);
      await wall.waitFor(/#own.*#tmux:made.*#zellij:theirs/);
      await untilLive(wall, 3);
      for (const pane of [1, 2, 3]) {
        await wall.waitFor(`set-pane${pane}`);
        wall.type(`${PREFIX}${pane}echo still-$kept\r`);
        await wall.waitFor(`still-pane${pane}`);
      }
      same(await sessions(box), ["own"]);
      wall.type(`${PREFIX}X`);
      await wall.waitFor("mux did not create theirs");
      wall.type(`${PREFIX}2${PREFIX}X`);
      await untilLive(wall, 2);
      await until(async () => (await far.tmuxNames()).length === 0, "the tmux session to end");
      equal(await far.sh("zellij ls -s"), "theirs");
      await becomes(() => descriptors(box).map(({ name }) => name), ["theirs"]);
    },
  );

  testWith(
    [...NEEDS, "mosh"],
    `a Mosh pane is resumed, and a lost one starts no shell, with ${client}`,
    async () => {
      await using far = await BackendBox.start({ env: { MOSH_SERVER_NETWORK_TMOUT: "20" } });
      await using box = new Laptop(far.sshd.clientConfig());
      if (client !== "OpenSSH") useBuiltin(box);
      box.env.LANG = "C.UTF-8";
      const plain = ["box", "--on-connect", "plain", "--transport", "mosh"];
      let wall = await opened(box, plain);
      wall.type("kept=$((6*7))\r");
      await answers(wall);
      await detach(wall);
      wall = await opened(box, plain);
      wall.type("echo kept-$kept\r");
      await wall.waitFor("kept-42");
      equal(far.sshd.logins(), 1);
      await detach(wall);
      await detach(await opened(box, ["box", ...CREATE, "--transport", "mosh"]));

      equal((await box.run(["d", "stop"])).code, 0);
      wall = box.open([]);
      await wall.waitFor("[zoom]");
      wall.type(`${PREFIX}z`);
      await wall.waitFor(/\[failed\].*\[choosing\]/);
      await wall.waitFor("Attach to mux-");
      wall.type(`${PREFIX}1\r\r${PREFIX}2j\r`);
      await untilLive(wall, 1);
      match(wall.text(), /\[failed\][^]*mosh connection was lost/);
      equal((await far.tmuxNames()).length, 1);
      ok(descriptors(box)[1].reference?.token);
    },
  );
}

testWith(
  NEEDS,
  "the chooser attaches without owning, creates, starts a plain shell and cancels",
  async () => {
    await using far = await BackendBox.start();
    await using box = new Laptop(far.sshd.clientConfig());
    await far.sh("tmux new -d -s first; tmux new -d -s second; tmux new -d -s third");
    const choose = async (name: string, keys: string, shown: string) => {
      const wall = box.open([`box#${name}`, "--backend", "tmux"]);
      await wall.waitFor(/Create a tmux session[^]*Attach to first +1 window\(s\) · 0 client/);
      wall.type(keys);
      await wall.waitFor(shown);
      await detach(wall);
    };
    await choose("a", ESCAPE, "[cancelled]");
    same(descriptors(box), []);
    await choose("b", "jj\r", "#tmux:second ━");
    await choose("c", "\r", "#tmux:c [zoom]");
    await choose("d", "Gkk\r", "#shell:");
    same(descriptors(box).map(({ reference }) => reference && "token" in reference), [
      false,
      true,
      undefined,
    ]);
    same(await far.tmuxNames(), ["c", "first", "second", "third"]);
  },
);

testWith(
  NEEDS,
  "one login serves the poll and every pane; a rename is followed; leaving ends nothing",
  async () => {
    await using far = await BackendBox.start({ passphrase: "sesame" });
    await using box = new Laptop(far.sshd.clientConfig());
    configure(box, '[hosts.box]\nbackend = "tmux"\non_connect = "create"\n');
    const wall = box.open(["box#main"]);
    await wall.waitFor(/^Enter passphrase/m);
    wall.type("sesame\r");
    await wall.waitFor("[main]");
    wall.type("mkdir deep; cd deep\r");
    await answers(wall);
    wall.type(`${PREFIX}|`);
    await wall.waitFor("[mux-");
    wall.type("echo in-${PWD##*/}\r");
    await wall.waitFor("in-deep");
    await far.sh("tmux rename-session -t =main 'new name'");
    await wall.waitFor("#tmux:new name");
    wall.type(`${PREFIX}1${PREFIX}x${PREFIX}s\r`);
    await wall.waitFor(/new name +tmux · 1 window\(s\) · 0 client\(s\) · created by mux/);
    wall.type("G\r");
    await wall.waitFor("#tmux:new name [zoom]");
    equal(far.sshd.logins(), 1);
    await wall.close();
    await until(async () => await far.sh("tmux list-clients") === "", "the carriers to end");
    equal((await far.tmuxNames()).length, 2);
    await becomes(() => descriptors(box).map(({ reference }) => !!reference?.token), [true, true]);
  },
);

testWith(NEEDS, "a host with no mux offers the sessions that its probe finds", async () => {
  await using far = await BackendBox.start();
  await using box = new Laptop(far.sshd.clientConfig());
  await far.sh("tmux new -d -s old; zmx attach lean </dev/null");
  saveWall(box, [], ["box"]);
  match(
    (await box.run(["ls"])).stdout,
    /old +tmux +1 window\(s\), 0 client\(s\)\n +lean +zmx +0 client\(s\)\n/,
  );
  const wall = box.open([]);
  await wall.waitFor(/box +2 sessions · tmux/);
  wall.type("\r");
  await wall.waitFor("lean");
  wall.type("x");
  await wall.waitFor("mux did not create old");
  wall.type("\r");
  await wall.waitFor("#tmux:old ━");
});

testWith(
  NEEDS,
  "the picker's c offers to install mux, or a backend that the host has",
  async () => {
    await using far = await BackendBox.start();
    await using box = new Laptop(far.sshd.clientConfig());
    // The usual cache, where the executable is unpacked already.
    await far.sh('ln -s "$1" cache', box.env.XDG_CACHE_HOME);
    saveWall(box, [], ["box"]);
    const wall = box.open([]);
    await wall.waitFor("Hosts");
    wall.type("c");
    await wall.waitFor(/There is no mux on box[^]*Install it there[^]*Create a tmux session/);
    same(await far.tmuxNames(), []);
    wall.type("tmux\r");
    await wall.waitFor("[mux-");
    wall.type(`${PREFIX}sc`);
    await wall.waitFor("Install it there");
    wall.type("\r");
    await wall.waitFor("box#0 [zoom]");
    await answers(wall);
  },
);

testWith(NEEDS, "a watcher neither resizes a tmux session nor scrolls arrows into it", async () => {
  await using far = await BackendBox.start();
  await using box = new Laptop(far.sshd.clientConfig());
  const desktop = await opened(box, ["box#main", ...CREATE]);
  const size = () => far.sh("tmux display -p -t main: '#{window_width}x#{window_height}'");
  const before = await size(), small = { cols: 60, rows: 15 };
  // A wall inside a session is passive, as a page is.
  await box.run(["a", "new", "other", "--", "cat"]);
  const phone = new Screen([MUX], { ...box.env, MUX_SESSION: "other" }, { size: small });
  await using _ = { [Symbol.asyncDispose]: () => phone.close() };
  await untilLive(phone, 1);
  await becomes(() => far.sh("tmux list-clients | wc -l"), "2");
  desktop.type("stty -icanon; echo reading-$?; head -c1 | od -c\r");
  await desktop.waitFor("reading-0");
  equal(await size(), before);
  phone.type("\x1b[<64;5;5Mz");
  await desktop.waitFor(/0000000 +z/);
  match(await size(), /^60x/);
  phone.type(`${PREFIX}c`);
  await becomes(size, before);
});

Deno.test("without a terminal, a host that is configured for a backend is refused", async () => {
  await using box = new Laptop();
  configure(box, '[defaults]\nbackend = "tmux"\n');
  const { code, stderr } = await box.run([]);
  same([code, stderr.split("\n")[0]], [2, "mux: a backend pane needs a terminal"]);
  equal((await box.run(["d", "status"])).code, 1);
});

testWith(NEEDS, "a session renamed awkwardly is attached, and ended from the picker", async () => {
  await using far = await BackendBox.start();
  await using box = new Laptop(far.sshd.clientConfig());
  await detach(await opened(box, ["box#main", ...CREATE]));
  const odd = `-ż; "it's" #{pid} *`;
  await far.sh('tmux -u rename-session -- "$1"; tmux new -d -s z', odd.replace("#", "##"));
  const wall = await opened(box, []);
  await wall.waitFor(`#tmux:${odd} ━`);
  wall.type(`${PREFIX}s\r`);
  await wall.waitFor("created by mux");
  wall.type("x");
  await until(async () => (await far.tmuxNames()).join() === "z", "only that session to end");
  await becomes(() => descriptors(box), []);
});

testWith(NEEDS, "the local machine is a backend host too", async () => {
  await using box = new Laptop();
  box.env.TMUX_TMPDIR = box.home;
  const wall = await opened(box, [...CREATE, "-s", "near"]);
  match((await box.run(["ls"])).stdout, /near +tmux/);
  wall.type(`${PREFIX}X`);
  await until(
    async () => (await box.run(["a", "list", "--backend", "tmux"])).stdout === "",
    "its end",
  );
});

testWith(NEEDS, "a backend pane leaves a stopped local daemon stopped, until Enter", async () => {
  await using far = await BackendBox.start();
  await using box = new Laptop(far.sshd.clientConfig());
  const wall = await opened(box, ["box", ...CREATE]);
  equal((await box.run(["d", "stop"])).code, 0);
  await wall.waitFor("[detached]");
  equal((await box.run(["d", "status"])).code, 1);
  wall.type("\r");
  await untilLive(wall, 1);
});

for (const shell of ["bash", "zsh", "fish"]) {
  testWith(
    [...NEEDS, shell],
    `${shell} in a managed session marks its prompts, with no file of the user's edited`,
    async () => {
      await using far = await BackendBox.start({ env: { SHELL: `/usr/bin/${shell}` } });
      await using box = new Laptop(far.sshd.clientConfig());
      const file = { bash: ".profile", zsh: ".zshrc", fish: "config/fish/config.fish" }[shell];
      await far.sh(`mkdir -p config/fish; echo 'export OWN=read' > ${file}`);
      configure(box, "[defaults]\nshell_integration = true\n");
      const wall = box.open(["box#main", ...CREATE]);
      await wall.waitFor("[main]");
      await far.sh("tmux new-window; tmux pipe-pane 'cat > raw'");
      await wall.waitFor(/1:.*\*/);
      wall.type("cd config; echo own-$OWN-$SHELL; false\r");
      await wall.waitFor(`own-read-/usr/bin/${shell}`);
      await until(
        async () => /\]133;C[^]*tmux;.*\]133;D;1/.test(await far.sh("cat raw")),
        "the marks",
      );
      await until(
        async () => (await far.sh("cat state/mux/*/folder-*")).endsWith("/config"),
        "the folder",
      );
      // Older versions let everything through, and have no such option.
      match(await far.sh("tmux show-options -w allow-passthrough 2>&1"), / on$|invalid option/);
      equal(await far.sh(`cat ${file}`), "export OWN=read");
    },
  );
}
