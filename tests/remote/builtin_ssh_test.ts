import { deepStrictEqual as same, match, ok, strictEqual as equal } from "node:assert";
import { existsSync } from "node:fs";
import { toText } from "../../term/bytes.ts";
import { AskpassServer } from "../../wire/askpass/server.ts";
import { Laptop, MUX, until } from "../support/laptop.ts";
import { startPasswordServer } from "../support/password_server.ts";
import { testWith } from "../support/programs.ts";
import { TcpRelay } from "../support/relay.ts";
import { answers, ESCAPE, PREFIX, reasons, saveWall, untilLive } from "../support/remote.ts";
import { freePort, makeKey, NO_BACKENDS, Sshd } from "../support/sshd.ts";

const TERMINAL = ["d", "ssh-terminal"];

/** A laptop on the built-in client. Any name without a block leads to a closed loopback port. */
function laptop(...hosts: string[]): Laptop {
  const box = new Laptop();
  box.env.MUX_SSH = "builtin";
  configure(box, ...hosts);
  return box;
}

function configure(box: Laptop, ...hosts: string[]): void {
  const rest = `Host *\n  HostName 127.0.0.1\n  Port ${freePort()}\n`;
  Deno.mkdirSync(`${box.home}/.ssh`, { recursive: true });
  Deno.writeTextFileSync(`${box.home}/.ssh/config`, hosts.join("") + rest);
}

function keygen(...args: string[]): string {
  const { success, stdout } = new Deno.Command("ssh-keygen", { args }).outputSync();
  ok(success, `ssh-keygen ${args.join(" ")}`);
  return toText(stdout);
}

function authorize(sshd: Sshd, key: string): void {
  Deno.writeFileSync(`${sshd.key}.pub`, Deno.readFileSync(`${key}.pub`), { append: true });
}

async function startAgent(box: Laptop, key: string): Promise<AsyncDisposable> {
  const env = { SSH_AUTH_SOCK: box.env.SSH_AUTH_SOCK = `${box.home}/agent` };
  const args = ["-D", "-a", env.SSH_AUTH_SOCK];
  const agent = new Deno.Command("ssh-agent", { args, stdout: "null" }).spawn();
  await until(() => existsSync(env.SSH_AUTH_SOCK), "the agent's socket");
  await new Deno.Command("ssh-add", { args: [key], env }).output();
  return agent;
}

testWith(["sshd"], "with no ssh installed, one login serves a host's panes", async () => {
  await using sshd = await Sshd.start({ login: "echo Welcome" });
  await using box = laptop(sshd.clientConfig());
  // Unpacking needs tar, which is about to leave the PATH along with ssh.
  await box.run(["--version"]);
  const mux = MUX;
  const wall = box.open(["box"], { program: mux, env: { MUX_SSH: "", PATH: box.home } });
  await untilLive(wall, 1);
  wall.type(`${PREFIX}|`);
  await untilLive(wall, 2);
  await answers(wall);
  equal(sshd.logins(), 1);
});

testWith(["sshd"], "the built-in client says why each host is unreachable", async () => {
  await using sshd = await Sshd.start({ mux: false, passphrase: "sesame", login: NO_BACKENDS });
  await using box = laptop();
  const [open, stranger, wrong, revoked] = ["open", "stranger", "wrong", "revoked"]
    .map((name) => `${box.home}/${name}`);
  makeKey(open);
  authorize(sshd, open);
  Deno.writeTextFileSync(wrong, `[127.0.0.1]:${sshd.port} ${makeKey(stranger)}\n`);
  Deno.writeTextFileSync(revoked, `@revoked * ${sshd.hostKey}\n`);
  const cases: Record<string, [Record<string, string | number>, string]> = {
    closed: [{ Port: freePort() }, "connection refused"],
    stranger: [{ IdentityFile: stranger }, "key rejected"],
    locked: [{}, "needs a password or a confirmation"],
    changed: [{ UserKnownHostsFile: wrong }, "host key changed"],
    lax: [{ UserKnownHostsFile: wrong, StrictHostKeyChecking: "accept-new" }, "host key changed"],
    revoked: [{ GlobalKnownHostsFile: revoked }, "host key revoked"],
    new: [{ UserKnownHostsFile: "/dev/null" }, "host key not accepted"],
    bare: [{ IdentityFile: open }, "no mux there"],
    behind: [
      { ProxyJump: "bare" },
      `the built-in ssh cannot honour ProxyJump (in ${box.home}/.ssh/config)`,
    ],
  };
  const rows = Object.entries(cases);
  configure(box, ...rows.map(([alias, [options]]) => sshd.clientConfig(options, alias)));
  saveWall(box, [], Object.keys(cases));
  same(await reasons(box), Object.fromEntries(rows.map(([alias, [, why]]) => [alias, why])));
  // Both are bare's: one looks for mux, and one for another multiplexer.
  equal(sshd.logins(), 2);
});

testWith(["sshd"], "host keys are accepted, refused and recorded as by OpenSSH", async () => {
  await using sshd = await Sshd.start();
  await using box = laptop();
  keygen("-q", "-t", "ecdsa", "-N", "", "-f", `${box.home}/ecdsa`);
  const otherType = Deno.readTextFileSync(`${box.home}/ecdsa.pub`).trim();
  const here = `[127.0.0.1]:${sshd.port}`, other = makeKey(`${box.home}/other`);
  const acceptNew = { StrictHostKeyChecking: "accept-new" };
  const cases: [known: string, options: Record<string, string>, logsIn: boolean][] = [
    ["", { StrictHostKeyChecking: "yes" }, false],
    ["", acceptNew, true],
    [`${here} ${otherType}`, acceptNew, false],
    [`${here} ${other}`, { StrictHostKeyChecking: "no" }, true],
    [`127.0.0.1 ${sshd.hostKey}`, {}, true],
    [`127.0.0.1 ${other}`, acceptNew, true],
    [`*,!${here},!127.0.0.1 ${sshd.hostKey}`, {}, false],
    [`pet ${sshd.hostKey}`, { HostKeyAlias: "pet" }, true],
    [`${here} ${sshd.hostKey}`, { HostKeyAlias: "pet" }, false],
    ["", { HostKeyAlias: "pet", ...acceptNew }, true],
  ];
  for (const [known, options, logsIn] of cases) {
    const quiet = { BatchMode: "yes", UpdateHostKeys: "no", HashKnownHosts: "no" };
    configure(box, sshd.clientConfig({ ...options, ...quiet }));
    const outcome = async (run: () => Promise<{ code: number }>): Promise<[boolean, string]> => {
      Deno.writeTextFileSync(sshd.knownHosts, `${known}\n`);
      return [(await run()).code === 0, Deno.readTextFileSync(sshd.knownHosts)];
    };
    const args = ["-F", `${box.home}/.ssh/config`, "box", "true"];
    const ours = await outcome(() => box.run([...TERMINAL, "box", "true"]));
    same(ours, await outcome(() => new Deno.Command("ssh", { args }).output()));
    equal(ours[0], logsIn, known);
  }
});

testWith(
  ["sshd"],
  "a locked key is used without its .pub, but not if others can read it",
  async () => {
    await using sshd = await Sshd.start();
    await using box = laptop();
    const pem = `${box.home}/pem`, modern = `${box.home}/modern`, refused = `${box.home}/refused`;
    keygen("-q", "-t", "ecdsa", "-m", "PEM", "-N", "sesame", "-f", pem);
    for (const key of [modern, refused]) makeKey(key, "sesame");
    for (const key of [pem, modern]) authorize(sshd, key);
    for (const key of [pem, modern, refused]) Deno.removeSync(`${key}.pub`);
    for (const key of [pem, modern]) {
      configure(box, sshd.clientConfig({ IdentityFile: refused }), `  IdentityFile ${key}\n`);
      const screen = box.open([...TERMINAL, "box", "echo welcome"]);
      await screen.waitFor(`Passphrase for ${key}`);
      screen.type("sesame\r");
      await screen.waitFor("welcome");
    }
    Deno.chmodSync(modern, 0o644);
    match((await box.run([...TERMINAL, "box", "true"])).stderr, /key rejected/);
  },
);

testWith(["sshd"], "a new host and a passphrase are asked about on the terminal", async () => {
  await using sshd = await Sshd.start({ known: false, passphrase: "sesame" });
  await using box = laptop(sshd.clientConfig({ HashKnownHosts: "yes" }));
  Deno.writeTextFileSync(sshd.knownHosts, "# no line end");
  const wall = box.open(["box"]);
  await wall.waitFor(keygen("-lf", `${sshd.folder}/host_key.pub`).split(" ")[1]);
  wall.type("yes\r");
  await wall.waitFor("Passphrase for");
  wall.type("wrong\r");
  await wall.waitFor(/Passphrase for[^]*Passphrase for/);
  wall.type("sesamx\x7fe\r");
  await untilLive(wall, 1);
  await answers(wall);
  ok(!wall.written().includes("sesam"));
  match(keygen("-F", `[127.0.0.1]:${sshd.port}`, "-f", sshd.knownHosts), /^\|1\|.* ssh-ed25519 /m);
});

testWith(["sshd"], "a passphrase is declined, then answered, in the popup", async () => {
  await using sshd = await Sshd.start({ passphrase: "sesame" });
  await using box = laptop(sshd.clientConfig());
  await sshd.mux("a", "new", "0");
  saveWall(box, ["box#0"]);
  const wall = box.open([]);
  await wall.waitFor(/box asks[^]*Passphrase for/);
  wall.type(ESCAPE);
  await wall.waitFor("[prompt declined]");
  wall.type("\r");
  await wall.waitFor("Passphrase for");
  wall.type("sesame\r");
  await untilLive(wall, 1);
});

testWith(["sshd"], "every key type logs in, and a host's known key type is preferred", async () => {
  await using box = laptop();
  const keys = ["rsa", "ecdsa", "ed25519"].map((type) => {
    const path = `${box.home}/${type}`;
    keygen("-q", "-t", type, ...type === "rsa" ? ["-b", "2048"] : [], "-N", "", "-f", path);
    return path;
  });
  await using sshd = await Sshd.start({
    settings: keys.slice(0, 2).map((key) => `HostKey ${key}`),
  });
  for (const key of keys) {
    authorize(sshd, key);
    sshd.trust(key.endsWith("ed25519") ? sshd.hostKey : Deno.readTextFileSync(`${key}.pub`));
    configure(box, sshd.clientConfig({ IdentityFile: key }));
    same(await box.run([...TERMINAL, "box", "echo in"]), { code: 0, stdout: "in\n", stderr: "" });
  }
});

testWith(
  ["sshd"],
  "the agent's keys log in unless IdentitiesOnly, and -A forwards it",
  async () => {
    await using sshd = await Sshd.start();
    await using box = laptop();
    const held = `${box.home}/held`, key = makeKey(held);
    authorize(sshd, held);
    await using _agent = await startAgent(box, held);
    configure(
      box,
      sshd.clientConfig({ IdentityFile: "none", IdentitiesOnly: "no" }),
      sshd.clientConfig({ IdentityFile: `${held}.pub` }, "named"),
      sshd.clientConfig({ IdentityFile: "none" }, "only"),
    );
    equal((await box.run([...TERMINAL, "-A", "box", "ssh-add -L"])).stdout.trim(), key);
    equal((await box.run([...TERMINAL, "named", 'echo "[$SSH_AUTH_SOCK]"'])).stdout, "[]\n");
    match((await box.run([...TERMINAL, "only", "true"])).stderr, /key rejected/);
  },
);

testWith(["sshd"], "two keys, a refused agent and rekeying do not stop a large copy", async () => {
  await using sshd = await Sshd.start({
    settings: [
      "AuthenticationMethods publickey,publickey",
      "AllowAgentForwarding no",
      "RekeyLimit 1M",
    ],
  });
  await using box = laptop(sshd.clientConfig({ IdentitiesOnly: "no" }));
  makeKey(`${box.home}/second`);
  authorize(sshd, `${box.home}/second`);
  await using _agent = await startAgent(box, `${box.home}/second`);
  const stdin = "0123456789abcde\n".repeat(300_000);
  const { code, stdout } = await box.run(
    [...TERMINAL, "-A", "box", "cat >copy; cat copy; exit 7"],
    { stdin },
  );
  same([code, stdout.length, stdout === stdin], [7, stdin.length, true]);
});

testWith(["sshd"], "mux install works through the built-in client", async () => {
  await using sshd = await Sshd.start({ mux: false });
  await using box = laptop(sshd.clientConfig());
  match((await box.run(["install", "box"])).stdout, /^installed mux .* on box/);
});

for (const method of ["password", "keyboard-interactive"] as const) {
  testWith(["ssh-keygen"], `a ${method} login asks again after a wrong answer`, async () => {
    await using box = laptop();
    await using server = await startPasswordServer(box.home, method, "sesame");
    configure(box, server.config);
    const typed = ["wrong", "sesame"], asked: string[] = [];
    const askpass = new AskpassServer(({ kind, text }) => {
      asked.push(`${kind} ${text.includes("me@127.0.0.1")}`);
      return Promise.resolve(typed.shift());
    }, () => {});
    const attempt = async (socket: string): Promise<string> => {
      box.env.MUX_ASKPASS_SOCK = socket;
      const { code, stdout, stderr } = await box.run([...TERMINAL, "vault", "true"]);
      return `${code} ${stdout}${stderr.split("\n")[0]}`;
    };
    try {
      equal(await attempt(askpass.path), "0 welcome");
      same(asked, ["secret true", "secret true"]);
      equal(await attempt(askpass.path), "255 mux: vault: [prompt declined]");
      equal(await attempt("never"), "255 mux: vault: needs a password or a confirmation");
      same(server.received, ["wrong", "sesame"]);
    } finally {
      askpass.close();
    }
  });
}

testWith(["ssh-keygen"], "a changed host gets no password, however lax the config", async () => {
  await using box = laptop();
  await using server = await startPasswordServer(box.home, "password", "sesame");
  configure(box, `${server.config}  StrictHostKeyChecking no\n`);
  Deno.writeTextFileSync(server.knownHosts, `* ${makeKey(`${box.home}/other`)}\n`);
  await box.open([...TERMINAL, "vault"]).waitFor("host key changed");
});

testWith(["sshd"], "ssh-terminal is a raw terminal that follows the window's size", async () => {
  await using sshd = await Sshd.start();
  await using box = laptop(sshd.clientConfig());
  const screen = box.open([
    "-c",
    `was=$(stty -g); tty >tty; mux d ssh-terminal box; echo "status $?"
     [ "$was" = "$(stty -g)" ] && echo restored; read -r _`,
  ], { program: "sh" });
  await screen.waitFor(/[$#] $/m);
  screen.type("echo $TERM $(stty size)\r");
  await screen.waitFor("xterm-256color 31 150");
  const tty = Deno.readTextFileSync(`${box.home}/tty`).trim();
  await new Deno.Command("sh", { args: ["-c", 'stty rows 20 cols 99 <"$0"', tty] }).output();
  screen.type(`until [ "$(stty size)" = "20 99" ]; do :; done; echo re''sized\r`);
  await screen.waitFor("resized");
  screen.type(String.raw`stty -opost; printf '%s\n%s' bare feed; stty opost; cat` + "\r");
  await screen.waitFor(/bare\n {4,}feed/);
  // Ctrl-C must find `cat` running: the shell can lose one that arrives between two commands.
  screen.type("copied\r");
  await screen.waitFor(/copied\n *copied/);
  screen.type("\x03");
  await screen.waitFor(/\^C\n.*[$#] $/m);
  screen.type("exit 9\r");
  await screen.waitFor("status 9\nrestored");
});

testWith(["sshd"], "ssh-terminal exits 255 on a link that is cut or silent", async () => {
  await using sshd = await Sshd.start();
  using relay = await TcpRelay.start(sshd.port);
  await using box = laptop(sshd.clientConfig({ Port: relay.port }));
  for (const fault of ["cut", "stall"] as const) {
    const script = "mux d ssh-terminal box 'echo up; cat'; echo status $?; read -r _";
    const screen = box.open(["-c", script], { program: "sh" });
    await screen.waitFor("up");
    relay[fault]();
    await screen.waitFor(fault === "cut" ? "status 255" : "timed out\nstatus 255");
    relay.restore();
  }
});
