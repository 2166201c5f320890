import { deepStrictEqual as same, match, ok, strictEqual as equal } from "node:assert";
import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { Laptop, MUX } from "../support/laptop.ts";
import { startPasswordServer } from "../support/password_server.ts";
import { testWith } from "../support/programs.ts";
import { answers, PREFIX, reasons, saveWall, script, untilLive } from "../support/remote.ts";
import { freePort, makeKey, NO_BACKENDS, Sshd } from "../support/sshd.ts";

testWith(
  ["sshd"],
  "one login, through a jump host and past a banner, serves panes and poll",
  async () => {
    await using jump = await Sshd.start({ alias: "jump" });
    await using sshd = await Sshd.start({
      login: String.raw`printf 'Welcome\r\n\0\033[2J\177mux'`,
    });
    await using box = new Laptop(jump.clientConfig(), sshd.clientConfig({ ProxyJump: "jump" }));
    const wall = box.open(["box#main"]);
    await untilLive(wall, 1);
    wall.type(`${PREFIX}|`);
    await untilLive(wall, 2);
    await answers(wall);
    await sshd.mux("a", "new", "latecomer");
    wall.type(`${PREFIX}s\r`);
    await wall.waitFor("latecomer");
    same([jump.logins(), sshd.logins()], [1, 1]);
  },
);

testWith(
  ["sshd"],
  "every unreachable host says why, in the listing, the picker and its pane",
  async () => {
    await using sshd = await Sshd.start({ mux: false, login: NO_BACKENDS });
    await using box = new Laptop();
    await using vault = await startPasswordServer(box.home, "password", "sesame");
    const stranger = `${box.home}/stranger`, wrong = `${box.home}/wrong_hosts`;
    Deno.writeTextFileSync(wrong, `[127.0.0.1]:${sshd.port} ${makeKey(stranger)}\n`);
    Deno.writeTextFileSync(
      sshd.config,
      sshd.clientConfig({ Port: freePort() }, "closed") +
        sshd.clientConfig({ IdentityFile: stranger }, "locked") +
        sshd.clientConfig({ UserKnownHostsFile: wrong }, "changed") +
        sshd.clientConfig({ UserKnownHostsFile: "/dev/null" }, "new") +
        sshd.clientConfig({}, "bare") + vault.config,
    );
    // OpenSSH's own words, without a lookup that would leave this machine.
    box.env.MUX_SSH = script(
      box,
      `case "$*" in *nameless*)
      echo "ssh: Could not resolve hostname nameless: Name or service not known" >&2; exit 255
    esac
    exec ${sshd.command} "$@"`,
    );
    const expected = {
      closed: "connection refused",
      locked: "key rejected",
      changed: "host key changed",
      new: "host key not accepted",
      bare: "no mux there",
      nameless: "name not found",
      vault: "needs a password or a confirmation",
    };
    saveWall(box, ["changed#0"], Object.keys(expected));
    same(await reasons(box), expected);
    const wall = box.open([]);
    await wall.waitFor(/changed is unreachable[^]*host key changed/);
    wall.type(`${PREFIX}s`);
    for (const [host, reason] of Object.entries(expected)) {
      await wall.waitFor(new RegExp(`${host} +unreachable · ${reason}`));
    }
  },
);

testWith(["sshd"], "asking a host for its sessions starts no daemon there", async () => {
  await using sshd = await Sshd.start();
  await using box = new Laptop(sshd.clientConfig());
  saveWall(box, [], ["box"]);
  equal((await box.run(["ls"])).stdout, "box: no sessions\n");
  ok(!existsSync(sshd.socket));
});

Deno.test("a host that could be read as an option or a command never reaches ssh", async () => {
  await using box = new Laptop();
  const ran = `${box.home}/ran`;
  box.env.MUX_SSH = script(box, `: >${ran}; exit 255`);
  const spellings = ["-oProxyCommand=false", "me@-oX", "a b", "a'b", 'a"b', "$(false)", "a`b`;c"];
  const commands = spellings.map((host) => ["--", host]).concat([
    ["hosts", "add", spellings[0]],
    ["install", "--", spellings[0]],
    ["a", "list", `--host=${spellings[0]}`],
    ["pair", "quic://127.0.0.1", "--ssh=$(false)"],
  ]);
  for (const args of commands) equal((await box.run(args)).code, 2, args.join(" "));
  ok(!existsSync(ran));
  await box.run(["--", "ssh://me@plain:22"]);
  ok(existsSync(ran));
});

testWith(["sshd"], "the entry offers to install mux, and then finds it off the PATH", async () => {
  await using sshd = await Sshd.start({ mux: false });
  await using box = new Laptop(sshd.clientConfig());
  const wall = box.open(["box"]);
  await wall.waitFor("There is no mux on box. Install it there?");
  wall.type("y\r");
  await wall.waitFor(/copying mux to box: \d+%/);
  await untilLive(wall, 1);
  await answers(wall);
  same([...Deno.readDirSync(`${sshd.home}/.local/bin`)].map(({ name }) => name), ["mux"]);
});

testWith(["sshd"], "install replaces an older copy with this executable", async () => {
  await using sshd = await Sshd.start({ mux: false, login: "echo Welcome" });
  await using box = new Laptop(sshd.clientConfig());
  const installed = `${sshd.home}/.local/bin/mux`;
  Deno.mkdirSync(`${sshd.home}/.local/bin`, { recursive: true });
  Deno.writeTextFileSync(installed, "older");
  const { stdout, stderr } = await box.run(["install", "box"]);
  match(stderr, /: 50% of[^]*: 100% of/);
  match(stdout, /^installed .* on box/);
  equal(
    Buffer.compare(
      Deno.readFileSync(installed),
      Deno.readFileSync(MUX),
    ),
    0,
  );
  equal(sshd.logins(), 1);
});

testWith(["sshd"], "install copies nothing to a platform that mux does not run on", async () => {
  await using sshd = await Sshd.start({ mux: false, login: 'PATH="$HOME:$PATH"' });
  await using box = new Laptop(sshd.clientConfig());
  Deno.writeTextFileSync(`${sshd.home}/uname`, "#!/bin/sh\necho Plan9 mips\n", { mode: 0o755 });
  const { code, stderr } = await box.run(["install", "box"]);
  equal(code, 2);
  match(stderr, /mux does not run on Plan9 mips/);
  ok(!existsSync(`${sshd.home}/.local/bin`));
});

testWith(["sshd"], "--via reaches a daemon through a command, and records nothing", async () => {
  await using sshd = await Sshd.start();
  await using box = new Laptop();
  const wall = box.open(["--via", `${sshd.command} box mux d proxy`, "-s", "piped"]);
  await wall.waitFor("[layout not saved:");
  await untilLive(wall, 1);
  await answers(wall);
  match(await sshd.mux("a", "list"), /piped .* 1 client/);
  equal((await box.run(["hosts"])).stdout, "");
});

Deno.test("a --via command's failure is shown without its escape sequences", async () => {
  await using box = new Laptop();
  const via = String.raw`printf '\033]0;title\007no such pod\n' >&2; exit 1`;
  const { code, stderr } = await box.run(["--via", via]);
  equal(code, 1);
  match(stderr, /no such pod/);
  ok(!/[\x1b\x07]/.test(stderr));
});

testWith(["ssh"], "a tmux command that is taken for a host points to mux's own", async () => {
  await using box = new Laptop();
  const { code, stderr } = await box.run(["kill-server"]);
  match(stderr, /^mux: kill-server: connection refused\n.*`mux d stop --force`/);
  equal(code, 1);
});
