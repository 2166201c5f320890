import { deepStrictEqual as same, match, ok, strictEqual as equal } from "node:assert";
import { existsSync } from "node:fs";
import { toText } from "../../term/bytes.ts";
import { BEAT_MS } from "../../wire/heartbeat.ts";
import { BackendBox, CREATE, NEEDS, opened, PROMPT } from "../support/backends.ts";
import { Laptop, until } from "../support/laptop.ts";
import { testWith } from "../support/programs.ts";
import { TcpRelay } from "../support/relay.ts";
import { answers, reasons, saveWall, script, untilLive, useBuiltin } from "../support/remote.ts";
import { makeKey, Sshd } from "../support/sshd.ts";

/** Sharing as users set it up. Disposing of it ends the masters that are left. */
function sharing(persist: string) {
  const folder = Deno.makeTempDirSync({ dir: "/tmp", prefix: "mux-masters-" });
  const tell = (name: string, order: string) =>
    new Deno.Command("ssh", { args: ["-F/dev/null", `-S${folder}/${name}`, "-O", order, name] })
      .outputSync().success;
  return {
    config: `Host *\n ControlMaster auto\n ControlPath ${folder}/%n\n ControlPersist ${persist}\n`,
    runs: (name: string) => tell(name, "check"),
    [Symbol.dispose]() {
      for (const { name } of [...Deno.readDirSync(folder)]) tell(name, "exit");
      Deno.removeSync(folder, { recursive: true });
    },
  };
}

testWith(
  NEEDS,
  "panes come back around silent masters, while an unread run loses nothing",
  async () => {
    await using far = await Sshd.start();
    await using tmux = await BackendBox.start({ alias: "old" });
    using relay = await TcpRelay.start(far.port);
    using tmuxRelay = await TcpRelay.start(tmux.sshd.port);
    using masters = sharing("60");
    await using box = new Laptop(
      far.clientConfig({ Port: relay.port }),
      far.clientConfig({ Port: relay.port }, "jump"),
      far.clientConfig({ ProxyJump: "jump" }, "behind"),
      far.clientConfig({ ControlPath: "none" }, "steady"),
      tmux.sshd.clientConfig({ Port: tmuxRelay.port }),
      masters.config,
    );
    await Promise.all(["a", "b", "s"].map((name) => far.mux("a", "new", name)));
    saveWall(box, ["box#a", "behind#b"]);
    const wall = box.open([]);
    const apart = { XDG_STATE_HOME: `${box.home}/apart` };
    const backend = box.open(["old", ...CREATE], { env: apart });
    // Only the silence takes as long as the heartbeat's patience, so the run shares that wait.
    const run = box.spawn(["a", "run", "--host", "steady", "s", "--", "touch begun; seq 500000"]);
    await until(() => existsSync(`${far.home}/begun`), "the run to begin");
    const dropsAt = performance.now() + 4 * BEAT_MS;
    await untilLive(wall, 2);
    await backend.waitFor(PROMPT);
    await answers(backend);
    ok(["box", "behind", "jump", "old"].every(masters.runs));

    relay.strand();
    tmuxRelay.strand();
    await wall.waitFor("no answer for 8 s");
    await wall.waitFor((text) => !text.includes("unreachable"));
    await answers(wall, 1);
    await answers(wall, 2);
    ok(masters.runs("box"));
    await until(async () => Number(await tmux.sh("tmux list-clients | wc -l")) > 1, "a new attach");
    await answers(backend);

    await until(() => performance.now() > dropsAt, "the end of the daemon's patience");
    await run.stdin.close();
    const { code, stdout } = await run.output();
    same([code, toText(stdout)], [
      0,
      Array.from({ length: 500_000 }, (_, i) => `${i + 1}\n`).join(""),
    ]);
  },
);

testWith(
  ["sshd"],
  "a master that persists is shared, and outlives mux behind a jump host",
  async () => {
    await using far = await Sshd.start();
    using masters = sharing("60");
    await using box = new Laptop(
      far.clientConfig({ ControlPath: "none" }, "jump"),
      far.clientConfig({ ProxyJump: "jump" }),
      masters.config,
    );
    for (const name of ["a", "b"]) {
      equal(
        (await box.run(["a", "new", "--host", "box", name])).code,
        0,
      );
    }
    same([far.logins(), masters.runs("box")], [2, true]);
  },
);

testWith(["sshd"], "a wall never becomes a master that would end with it", async () => {
  await using far = await Sshd.start();
  using masters = sharing("no");
  await using box = new Laptop(far.clientConfig(), masters.config);
  await untilLive(box.open(["box"]), 1);
  match((await box.run(["a", "list", "--host", "box"])).stdout, /1 client/);
  same([far.logins(), masters.runs("box")], [1, false]);
});

testWith(["sshd"], "a rejected key is named at every log level", async () => {
  await using far = await Sshd.start();
  await using box = new Laptop();
  const IdentityFile = `${box.home}/stranger`, levels = ["quiet", "fatal", "debug3"];
  makeKey(IdentityFile);
  const hosts = levels.map((LogLevel) => far.clientConfig({ IdentityFile, LogLevel }, LogLevel));
  Deno.writeTextFileSync(`${box.home}/ssh_config`, hosts.join(""));
  saveWall(box, [], levels);
  same(Object.values(await reasons(box)), levels.map(() => "key rejected"));
});

const INTERACTIVE = {
  UseKeychain: "yes",
  StdinNull: "yes",
  SessionType: "none",
  ForkAfterAuthentication: "yes",
  RequestTTY: "force",
  RemoteCommand: "false",
  PermitLocalCommand: "yes",
  LocalCommand: "echo local",
};

testWith(NEEDS, "options that take away the command or its input are overruled", async () => {
  await using far = await Sshd.start();
  await using tmux = await BackendBox.start({ alias: "old" });
  await using box = new Laptop(
    "IgnoreUnknown UseKeychain\n",
    far.clientConfig(INTERACTIVE),
    tmux.sshd.clientConfig(INTERACTIVE),
  );
  await opened(box, ["old", ...CREATE]);
  for (const MUX_SSH of [box.env.MUX_SSH, script(box, `exec ${box.env.MUX_SSH} "$@"`)]) {
    const { code, stderr } = await box.run(["a", "list", "--host", "box"], { env: { MUX_SSH } });
    same([code, stderr], [0, ""]);
  }
});

testWith(
  ["sshd"],
  "an ssh that lacks the newer options and variables asks in the popup",
  async () => {
    await using far = await Sshd.start({ passphrase: "sesame" });
    await using box = new Laptop(far.clientConfig());
    // A stand-in for OpenSSH 8.2: today's, without what came later.
    const newer = "sessiontype|stdinnull|forkafterauthentication|logverbose|channeltimeout";
    const old = script(
      box,
      `unset SSH_ASKPASS_REQUIRE
    echo "$*" | grep -Eiq '${newer}' && { echo Bad configuration option >&2; exit 255; }
    [ "$1" = -G ] || exec ${far.command} "$@"
    ${far.command} "$@" | grep -Ev '^(${newer})'`,
    );
    Deno.renameSync(old, box.env.MUX_SSH = `${box.home}/ssh`);
    await far.mux("a", "new", "main");
    saveWall(box, ["box#main"]);
    const wall = box.open([]);
    await wall.waitFor(/box asks[^]*passphrase/);
    wall.type("sesame\r");
    await untilLive(wall, 1);
  },
);

testWith(["sshd"], "the built-in client logs in past a Match for other tags", async () => {
  await using far = await Sshd.start();
  await using box = new Laptop(
    "Match tagged far\n ProxyJump j\nHost box\n Tag near\n",
    `Match tagged near\n Port ${far.port}\n`,
    far.clientConfig({ Port: 1 }),
  );
  useBuiltin(box);
  equal((await box.run(["a", "list", "--host", "box"])).code, 0);
});
