import { deepStrictEqual as same, match, ok, rejects, strictEqual as equal } from "node:assert";
import { cpSync, existsSync } from "node:fs";
import { BUNDLE_FOLDER } from "../../scripts/common.ts";
import { readText } from "../../state/files.ts";
import { delay } from "../../system/clock.ts";
import { prune } from "../../system/unpacked.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { Connection } from "../../wire/connection.ts";
import { checkFiles, killDuringSaves } from "../soak/saves.ts";
import { buildVariant, headOf, isCompiled } from "../support/builds.ts";
import { Desk } from "../support/desk.ts";
import { Laptop, MUX, until } from "../support/laptop.ts";
import { becomes } from "../support/panes.ts";
import { copyProgram, everyCopyOf, testUnless, testWith } from "../support/programs.ts";
import { answers, ESCAPE, PREFIX, stateFile, untilLive } from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";
import { Hub } from "../support/web.ts";

const remove = (path: string) => Deno.removeSync(path, { recursive: true });
const namesIn = (folder: string) => [...Deno.readDirSync(folder)].map(({ name }) => name).sort();

const canMount = everyCopyOf("unshare").length > 0 &&
  new Deno.Command("unshare", { args: ["-m", "mount", "-t", "tmpfs", "none", "/tmp"] })
    .outputSync().success;

/** The mounts are made in a namespace that only the test's daemon is in. */
function testWithMounts(name: string, fn: () => Promise<void>) {
  testUnless(canMount ? [] : ["a mount namespace"], name, fn);
}

function testWithCache(name: string, fn: () => Promise<void>) {
  testUnless(isCompiled ? ["the launcher"] : [], name, fn);
}

/** Gives `desk` a cache of its own that holds `executable` already, which spares an unpacking. */
function stockCache(desk: Desk, executable = MUX, bundle = BUNDLE_FOLDER) {
  const cache = desk.env.XDG_CACHE_HOME = `${desk.home}/cache`;
  const folder = `${cache}/mux/${/cache\/([0-9a-f]{16})/.exec(headOf(executable))![1]}`;
  cpSync(bundle, folder, { recursive: true });
  Deno.symlinkSync(Deno.execPath(), `${folder}/deno`);
  return cache;
}

async function shell(desk: Desk, commands: string, ...before: string[]) {
  const [program, ...args] = [...before, "/bin/sh", "-ec", commands];
  const { code, stdout, stderr } = await desk.run(args, { program });
  equal(code, 0, stderr);
  return stdout;
}

function create(connection: Connection, desk: Desk, name: string) {
  const create = { size: { cols: 80, rows: 24 }, command: ["cat"], env: desk.env };
  return connection.request("attach", { name, create, output: "none" });
}

/** Repeats `attempt` until it is refused, and returns why. */
async function untilRefused(attempt: (count: number) => Promise<unknown>) {
  let count = 0;
  try {
    while (count < 200) await attempt(count++);
  } catch (error) {
    return (error as Error).message;
  }
  return "it was never refused";
}

async function matchesOf(connection: Connection, name: string, pattern: string) {
  const { channel } = new Attachment(connection, { name, output: "none" });
  return (await connection.request("grep", { attachment: channel, pattern, from: 0 })).lines.length;
}

Deno.test("sessions outlive their socket's folder, the state folder and the working directory", async () => {
  await using desk = new Desk();
  const socket = desk.env.MUX_SOCK = `${desk.home}/run/mux.sock`, cwd = `${desk.home}/project`;
  Deno.mkdirSync(cwd);
  const wall = desk.open(["-s", "a"], { cwd });
  await untilLive(wall, 1);
  const pid = await desk.daemonPid(socket);
  for (const folder of ["run", "state", "project"]) remove(`${desk.home}/${folder}`);
  await until(() => existsSync(socket) && existsSync(`${socket}.agent`), "the sockets to return");
  await desk.mux("d", "upgrade");
  await answers(wall);
  wall.type(`${PREFIX}|`);
  await untilLive(wall, 2);
  await answers(wall);
  await becomes(() => desk.saved(), ["a", "0"]);
  equal(await desk.daemonPid(socket), pid);
  match(stateFile(desk, "daemon.log"), /has taken over 1 session/);
});

Deno.test("a daemon whose socket another has taken stays within reach, and gets it back", async () => {
  await using desk = new Desk();
  await desk.create("old");
  const pid = await desk.daemonPid(), fallback = `${desk.socket}.${pid}`;
  // Held still, so that the second daemon wins a race that it has under a second for.
  Deno.kill(pid, "SIGSTOP");
  try {
    for (const path of [desk.socket, `${desk.socket}.lock`, desk.env.XDG_STATE_HOME]) remove(path);
    await desk.create("new");
  } finally {
    Deno.kill(pid, "SIGCONT");
  }
  await until(() => stateFile(desk, "daemon.log").includes(`are on ${fallback}`), "the refuge");
  same([await desk.names(), await desk.names(fallback)], [["new"], ["old"]]);
  Deno.kill(await desk.daemonPid(), "SIGKILL");
  await becomes(() => desk.names().catch(() => []), ["old"]);
  ok(!existsSync(fallback));
});

testWithCache(
  "a search, the picker, a custom bar and an upgrade work when the cache and the executable have gone",
  async () => {
    await using desk = new Desk();
    const cache = stockCache(desk), program = `${desk.home}/copy`;
    copyProgram(MUX, program);
    const wall = desk.open(["-s", "a"], { program });
    await untilLive(wall, 1);
    await answers(wall);
    const connection = await desk.connect();
    remove(program);
    remove(cache);
    equal(await matchesOf(connection, "a", "sum\\d+"), 1);
    remove(cache);
    wall.type(`${PREFIX}s`);
    await wall.waitFor("1 session");
    wall.type(ESCAPE);
    remove(cache);
    desk.write(desk.configPath, 'bar_left = "own words"\n');
    await wall.waitFor("own words");
    await connection.request("upgrade", { executable: MUX });
    await answers(wall);
    connection.close();
  },
);

testWithMounts("a full disk refuses a save and an upgrade, and costs no session", async () => {
  await using desk = new Desk();
  const disk = `${desk.home}/disk`;
  Deno.mkdirSync(disk);
  const status = await shell(
    desk,
    `mount -t tmpfs -o size=256k none disk; export XDG_STATE_HOME=${disk} MUX_SOCK=${disk}/s
    mux d start; mux d status --json`,
    "unshare",
    "-m",
  );
  const inside = desk.env.XDG_STATE_HOME = `/proc/${JSON.parse(status).pid}/root${disk}`;
  desk.env.MUX_SOCK = `${inside}/s`;
  const wall = desk.open(["-s", "a"], { size: { cols: 250, rows: 20 } });
  await untilLive(wall, 1);
  await until(() => stateFile(desk, "layout").includes("#a"), "the first save");
  const layout = stateFile(desk, "layout");
  remove(`${inside}/mux/daemon.log`);
  await rejects(Deno.writeFile(`${inside}/filler`, new Uint8Array(1 << 20)), /No space/);

  wall.type(`${PREFIX}|`);
  await wall.waitFor(/layout not saved: .*No space/);
  await untilLive(wall, 2);
  await desk.refuses(["d", "upgrade"], 1, /cannot write the hand-over: No space/);
  await answers(wall);
  equal(stateFile(desk, "layout"), layout);
  ok(!existsSync(`${inside}/mux/layout.new`));

  remove(`${inside}/filler`);
  match(await desk.mux("d", "upgrade"), /2 session\(s\) kept/);
  await answers(wall, 1);
  wall.type(`${PREFIX}d`);
  equal(await wall.exited(), 0);
  match(stateFile(desk, "layout"), /#a\n[^]*#0\n/);
});

testWith(["prlimit"], "a limit on the size of files does not kill the daemon", async () => {
  await using desk = new Desk();
  await desk.create("a");
  const pid = await desk.daemonPid();
  await shell(desk, `prlimit --pid ${pid} --fsize=10`);
  await desk.create("logged");
  await desk.refuses(["d", "upgrade"], 1, /cannot/);
  same([await desk.daemonPid(), await desk.names()], [pid, ["a", "logged"]]);
});

Deno.test("out of descriptors, sessions and then clients are refused, and all else works", async () => {
  await using desk = new Desk();
  await shell(desk, "ulimit -n 90; mux d start");
  const probe = await desk.probe("first"), connections = [await desk.connect()];
  const [own] = connections;
  await probe.print("needle\r\n");
  match(await untilRefused((i) => create(own, desk, `s${i}`)), /descriptors .* another session/);
  const admit = async () => connections.push(await desk.connect());
  match(await untilRefused(admit), /descriptors .* another client/);
  ok(connections.length > 8);
  const before = await own.list();
  equal(await matchesOf(own, "first", "needle"), 1);
  await own.request("upgrade", { executable: MUX });
  same((await own.list()).sessions.map(({ pid }) => pid), before.sessions.map(({ pid }) => pid));
  for (const connection of connections.splice(1)) connection.close();
  for (const name of ["s0", "s1", "s2", "s3"]) await own.request("end", { name });
  await until(() => create(own, desk, "again").then(() => true, () => false), "room");
  own.close();
});

testWith(
  ["prlimit"],
  "with no descriptor at all, a search is refused and callers wait",
  async () => {
    await using desk = new Desk();
    await desk.create("a");
    const connection = await desk.connect(), { pid } = connection.hello;
    // Only the soft limit, so that it can be raised again; `poll` needs it above its own count.
    await shell(desk, `prlimit --pid ${pid} --nofile=12:`);
    await rejects(matchesOf(connection, "a", "x"), /too few file descriptors/);
    await rejects(connection.request("upgrade", { executable: MUX }), /too few file descriptors/);
    const waiting = desk.names();
    await shell(desk, `prlimit --pid ${pid} --nofile=200:`);
    same(await waiting, ["a"]);
    connection.close();
  },
);

testWithMounts("out of ptys, a new session is refused until one ends", async () => {
  await using desk = new Desk();
  const ptys = "mount -t devpts -o newinstance,max=3 none /dev/pts";
  await shell(desk, `${ptys}; mount --bind /dev/pts/ptmx /dev/ptmx; mux d start`, "unshare", "-m");
  const connection = await desk.connect();
  match(await untilRefused((i) => create(connection, desk, `s${i}`)), /cannot open a pty/);
  same(await desk.names(), ["s0", "s1", "s2"]);
  await connection.request("end", { name: "s0" });
  await until(() => create(connection, desk, "next").then(() => true, () => false), "a free pty");
  connection.close();
});

testWith(
  ["sshd"],
  "a daemon outlives the ssh login that started it, and upgrades after",
  async () => {
    await using far = await Sshd.start();
    await using box = new Laptop(far.clientConfig());
    const command = "mux a new job && echo shell $$ && cat";
    const login = box.open(["-F", far.config, "-tt", "box", command], { program: "ssh" });
    await login.waitFor(/shell \d+/);
    const leader = /shell (\d+)/.exec(login.text())![1];
    Deno.kill(login.pid, "SIGKILL");
    const state = async () => (await box.run(["-o", "stat=", leader], { program: "ps" })).stdout;
    await until(async () => /^(Z|$)/.test(await state()), "the login to end");
    match(await far.mux("d", "upgrade"), /1 session\(s\) kept/);
    equal(await far.mux("a", "run", "job", "--", "echo", "alive"), "alive\n");
  },
);

Deno.test("a daemon outlives its terminal, and SIGHUP and SIGUSR1 all through an upgrade", async () => {
  await using desk = new Desk();
  const terminal = desk.open(["-c", "mux d run & wait"], { program: "sh" });
  await terminal.waitFor("listening on");
  await desk.create("a");
  const connection = await desk.connect(), { pid } = connection.hello;
  const hangUps = setInterval(() => {
    for (const signal of ["SIGHUP", "SIGUSR1"] as const) Deno.kill(pid, signal);
  }, 2);
  // The test's terminal closes only when nothing holds it, so the shell is hung up on instead.
  Deno.kill(terminal.pid, "SIGHUP");
  await connection.request("upgrade", { executable: MUX }).finally(() => clearInterval(hangUps));
  same([await desk.daemonPid(), await desk.names()], [pid, ["a"]]);
  connection.close();
  await desk.mux("d", "stop", "--force");
});

Deno.test("a screen that proves unreadable only after the exec costs no program its life", async () => {
  await using desk = new Desk();
  const flawed = await buildVariant(`${desk.home}/flawed`, {
    "a screen has rows missing": '`); if (!Deno.args.includes("--check")) throw new Error(`flaw',
  });
  if (!isCompiled) stockCache(desk);
  stockCache(desk, flawed, `${flawed}.bundle`);
  const wall = await desk.wall(["a"]), { pid } = await desk.session("a");
  await desk.mux("d", "upgrade", flawed);
  match(stateFile(desk, "daemon.log"), /session a lost its screen/);
  await answers(wall);
  equal((await desk.session("a")).pid, pid);
});

Deno.test("the log stays bounded however much goes wrong", async () => {
  await using desk = new Desk();
  await desk.create("a");
  const connection = await desk.connect();
  const executable = `${desk.home}/${"absent/".repeat(600)}\0`;
  for (let i = 0; i < 300; i++) await rejects(connection.request("upgrade", { executable }));
  connection.close();
  const folder = `${desk.env.XDG_STATE_HOME}/mux`;
  const logs = namesIn(folder).filter((name) => name.includes(".log"));
  ok(logs.includes("daemon.log.1") && logs.length <= 2, `${logs}`);
  for (const name of logs) ok(Deno.statSync(`${folder}/${name}`).size < 520 * 1024, name);
});

testWithCache(
  "old unpacked versions are removed, but never one in use, before or after an upgrade",
  async () => {
    await using desk = new Desk();
    const cache = `${stockCache(desk)}/mux`, longAgo = new Date(0);
    const plant = (name: string, age?: Date) => {
      desk.write(`${cache}/${name}/main.js`, "");
      if (age) Deno.utimeSync(`${cache}/${name}`, age, age);
    };
    for (const name of ["0123456789abcdef", "draft.killed", "notes"]) plant(name, longAgo);
    plant("draft.busy");
    await desk.create("a");
    await until(() => namesIn(cache).length === 3, "the daemon to prune");
    const inUse = namesIn(cache).find((name) => name.length === 16)!;
    same(namesIn(cache), [inUse, "draft.busy", "notes"].sort());
    const afterPruning = () => (prune(cache, Date.now() + 864e5), namesIn(cache));
    same(afterPruning(), [inUse, "notes"]);
    await desk.mux("d", "upgrade");
    same(afterPruning(), [inUse, "notes"]);
    await desk.mux("d", "stop", "--force");
    await becomes(afterPruning, ["notes"]);
  },
);

Deno.test("SIGKILL during saves leaves files that are whole and agree", async () => {
  await killDuringSaves(12, 1);
});

Deno.test("two walls, the hub and mux hosts write at once, and lose and tear nothing", async () => {
  await using desk = new Desk();
  const size = { cols: 400, rows: 60 };
  const walls = [await desk.wall(["a"], { size }), desk.open([], { size })];
  await using hub = await Hub.start(desk);
  await Promise.all([untilLive(walls[1], 1), hub.shows("a:live")]);
  const check = () => checkFiles(`${desk.env.XDG_STATE_HOME}/mux`, `${desk.local}#a`);
  let busy = true;
  const watching = (async () => {
    while (busy) await check().then(() => delay(10));
  })();
  // A failure below is the one to report.
  using _ = { [Symbol.dispose]: () => (busy = false, void watching.catch(() => {})) };
  const extras = ["x", "y", "z"].map((name) => `--sock ${desk.home}/${name}`);
  for (const host of extras) {
    const adding = desk.mux("hosts", "add", host), count = desk.saved().length;
    for (const wall of walls) wall.type(`${PREFIX}-`);
    const added = (await hub.ask("POST", "/tiles/1")).status === 200 ? 3 : 2;
    await adding;
    await becomes(() => desk.saved().length, count + added);
  }
  await Promise.all(extras.slice(1).map((host) => desk.mux("hosts", "rm", host)));
  busy = false;
  await watching;
  equal(stateFile(desk, "hosts"), `${desk.local}\n${extras[0]}\n`);
  await becomes(() => desk.names(), desk.saved().sort());
});

Deno.test("symlinked state files stay symlinks, even before their targets exist", async () => {
  await using desk = new Desk();
  Deno.mkdirSync(`${desk.env.XDG_STATE_HOME}/mux`, { recursive: true });
  desk.write(`${desk.home}/dotfiles/hosts`, "# mine\n");
  Deno.symlinkSync("../../dotfiles/hosts", desk.hostsPath);
  Deno.symlinkSync(`${desk.home}/hop`, desk.layoutPath);
  Deno.symlinkSync("dotfiles/layout", `${desk.home}/hop`);
  await untilLive(desk.open(["-s", "a"]), 1);
  await until(() => readText(`${desk.home}/dotfiles/layout`).includes("#a"), "the save");
  equal(readText(`${desk.home}/dotfiles/hosts`), `# mine\n${desk.local}\n`);
  for (const path of [desk.hostsPath, desk.layoutPath]) ok(Deno.lstatSync(path).isSymlink, path);
  same(namesIn(`${desk.home}/dotfiles`), ["hosts", "layout"]);
});
