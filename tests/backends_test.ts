import {
  deepStrictEqual as same,
  doesNotMatch,
  match,
  ok,
  strictEqual as equal,
} from "node:assert";
import { BackendBox, configure, descriptors, PROMPT, STAND_INS } from "./support/backends.ts";
import { Laptop, type Screen, until } from "./support/laptop.ts";
import { everyCopyOf, testWith } from "./support/programs.ts";
import { TcpRelay } from "./support/relay.ts";
import {
  answers,
  ESCAPE,
  PREFIX,
  saveWall,
  sessions,
  stateFile,
  untilLive,
} from "./support/remote.ts";

const NEEDS = ["sshd", "tmux"];
const CREATE = ["--backend", "tmux", "--on-connect", "create"];

async function detach(wall: Screen) {
  wall.type(`${PREFIX}d`);
  equal(await wall.exited(), 0, wall.text());
}

/** Opens a wall and waits for the shell of its focused pane. */
async function opened(box: Laptop, args: string[]) {
  const wall = box.open(args);
  await wall.waitFor("[live]");
  await wall.waitFor(PROMPT);
  await answers(wall);
  return wall;
}

function useBuiltin(box: Laptop) {
  Deno.mkdirSync(`${box.home}/.ssh`);
  Deno.copyFileSync(`${box.home}/ssh_config`, `${box.home}/.ssh/config`);
  box.env.MUX_SSH = "builtin";
}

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
      same(descriptors(box).map(({ name }) => name), ["theirs"]);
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
  "an ET pane attaches through its typed command, and outlives the wall",
  async () => {
    await using far = await BackendBox.start();
    await using box = new Laptop(far.sshd.clientConfig());
    box.env.PATH = `${STAND_INS}:${box.env.PATH}`;
    await detach(await opened(box, ["box", ...CREATE, "--transport", "et"]));
    const client = await far.sh("tmux list-clients -F '#{client_pid}'");
    match(client, /^\d+$/);
    await opened(box, []);
    equal(await far.sh("tmux list-clients -F '#{client_pid}'"), client);
  },
);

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
    await choose("b", "jj\r", "#tmux:second [live]");
    await choose("c", "\r", "#tmux:c [live]");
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
    await wall.waitFor(/box asks[^]*passphrase/);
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
    await wall.waitFor("#tmux:new name [live]");
    equal(far.sshd.logins(), 1);
    await wall.close();
    await until(async () => await far.sh("tmux list-clients") === "", "the carriers to end");
    equal((await far.tmuxNames()).length, 2);
    same(descriptors(box).map(({ reference }) => Boolean(reference?.token)), [true, true]);
  },
);

testWith(
  NEEDS,
  "an exit is inspected: a detach keeps the pane, and a finished session takes it away",
  async () => {
    await using far = await BackendBox.start();
    await using box = new Laptop(far.sshd.clientConfig());
    const wall = await opened(box, ["box#main", ...CREATE]);
    wall.type("\x02d");
    await wall.waitFor("tmux:main is detached");
    ok(descriptors(box)[0].detached);
    wall.type("\r");
    await wall.waitFor("[main]");
    wall.type("exit\r");
    await wall.waitFor("The wall is empty");
    same(descriptors(box), []);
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
      await wall.waitFor(/\[live\][^]*\[main\]/);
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
    await wall.waitFor("#tmux:main [connecting]");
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
    await wall.waitFor("#tmux:main [live]");
  },
);

testWith(NEEDS, "a host with no mux offers the sessions that its probe finds", async () => {
  await using far = await BackendBox.start();
  await using box = new Laptop(far.sshd.clientConfig());
  await far.sh("tmux new -d -s old; zmx attach lean");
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
  await wall.waitFor("#tmux:old [live]");
});

testWith(NEEDS, "a session renamed awkwardly is attached, and ended from the picker", async () => {
  await using far = await BackendBox.start();
  await using box = new Laptop(far.sshd.clientConfig());
  await detach(await opened(box, ["box#main", ...CREATE]));
  const odd = `-ż; "it's" #{pid} *`;
  await far.sh('tmux -u rename-session -- "$1"; tmux new -d -s z', odd.replace("#", "##"));
  const wall = await opened(box, []);
  await wall.waitFor(`#tmux:${odd} [live]`);
  wall.type(`${PREFIX}s\r`);
  await wall.waitFor("created by mux");
  wall.type("x");
  await until(async () => (await far.tmuxNames()).join() === "z", "only that session to end");
  same(descriptors(box), []);
});

testWith(NEEDS, "two open walls create one session for a new pane", async () => {
  await using far = await BackendBox.start();
  await using box = new Laptop(far.sshd.clientConfig());
  const walls = [await opened(box, ["box#main", ...CREATE]), await opened(box, [])];
  // Slow enough for the second wall to see the pane while it has no session.
  far.shadow("tmux", `[ "$2" != new-session ] || sleep 1.5; exec ${everyCopyOf("tmux")[0]} "$@"`);
  walls[0].type(`${PREFIX}|`);
  for (const wall of walls) await untilLive(wall, 2);
  equal((await far.tmuxNames()).length, 2);
  same(descriptors(box).map(({ reference }) => Boolean(reference?.token)), [true, true]);
});

testWith(NEEDS, "a pane that stays attached after its session has gone is cut off", async () => {
  await using far = await BackendBox.start();
  await using box = new Laptop(far.sshd.clientConfig());
  const wall = await opened(box, ["box#main", ...CREATE]);
  far.shadow("tmux", "echo no server running >&2; exit 1");
  await wall.waitFor(/\[failed\][^]*its session has gone/);
  await until(async () => await far.sh("tmux list-clients") === "", "the carrier to end");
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
  doesNotMatch(stateFile(box, "layout"), /shell:/);
  const { code, stderr } = await box.run(["box", "--backend", "screen"]);
  same([code, stderr.split("\n")[0]], [2, "mux: unsupported backend screen"]);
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
      await far.sh("tmux pipe-pane 'cat > raw'");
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
      equal(await far.sh(`cat ${file}`), "export OWN=read");
    },
  );
}
