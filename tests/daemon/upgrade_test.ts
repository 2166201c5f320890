import { deepStrictEqual as same, match, ok, strictEqual as equal } from "node:assert";
import { existsSync, readdirSync } from "node:fs";
import { readText } from "../../state/files.ts";
import { ByteWriter, toBytes, toText } from "../../term/bytes.ts";
import { plainText } from "../../term/painting/dump.ts";
import { Attachment } from "../../wire/attachment.ts";
import { Connection } from "../../wire/connection.ts";
import { writeFrame } from "../../wire/frames.ts";
import type { Peer } from "../../wire/peer.ts";
import { Binary } from "../../wire/protocol.ts";
import { buildVariant, buildVersion } from "../support/builds.ts";
import { Desk } from "../support/desk.ts";
import { Laptop, MUX, until } from "../support/laptop.ts";
import { testWith } from "../support/programs.ts";
import {
  answers,
  ESCAPE,
  listenForQuic,
  pair,
  PREFIX,
  saveWall,
  script,
  untilLive,
} from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";

testWith(
  ["sshd", "vim"],
  "vim over ssh lives through an upgrade, and through a refused one",
  async () => {
    await using far = await Sshd.start();
    await using box = new Laptop(far.clientConfig({}, "far"));
    const newer = await buildVersion(`${box.home}/newer`, "99.0.0");
    const broken = await buildVariant(`${box.home}/broken`, { "mux-handover 3": "mux-handover 0" });
    const wall = box.open(["far#edit"]);
    await untilLive(wall, 1);
    wall.type("vim -u NONE -N notes\riunsaved");
    await wall.waitFor(/^unsaved/m);
    const status = async () => ({
      ...JSON.parse(await far.mux("d", "status", "--json")),
      longest_step_ms: 0,
    });
    const before = await status();

    const refusal = await box.run(["d", "upgrade", broken, "--sock", before.socket]);
    match(refusal.stderr, /cannot take over: .*cannot read the hand-over: it reads mux-handover 0/);
    equal(refusal.code, 1);
    same(await status(), before);
    wall.type(" one");
    await wall.waitFor("unsaved one");

    match(await far.mux("d", "upgrade", newer), /to 99\.0\.0: pid \d+, 1 session\(s\) kept/);
    same(await status(), { ...before, version: "99.0.0" });
    wall.type(` two${ESCAPE}:w\r`);
    await until(() => readText(`${far.home}/notes`) === "unsaved one two\n", "vim to save");
    ok(!/unreachable|gone/.test(wall.written()));
  },
);

Deno.test("no output or key is lost or repeated across upgrades, and nobody reconnects", async () => {
  await using desk = new Desk();
  await desk.create("count", ["sh", "-c", "read go; i=0; while :; do echo $((i+=1)); done"]);
  const probe = await desk.probe("keys"), before = await desk.list();
  const connection = await desk.connect();
  let printed = "", typed = "";
  const output = (bytes: Uint8Array) => void (printed += toText(bytes));
  new Attachment(connection, { name: "count", output: "raw" }, { output }).type(toBytes("\r"));
  const keys = new Attachment(connection, { name: "keys", output: "screen", holder: true });
  const inputStream = setInterval(() => {
    const word = `${typed.length} `;
    typed += word;
    keys.type(toBytes(word));
  }, 1);
  for (let round = 0; round < 3; round++) await connection.request("upgrade", { executable: MUX });
  clearInterval(inputStream);
  await probe.receives(typed);
  const seen = printed.length;
  await until(() => printed.length > seen, "the counter to go on");
  const numbers = printed.split("\r\n").slice(1, -1);
  equal(numbers.findIndex((line, i) => line !== `${i + 1}`), -1);
  const after = await desk.list();
  same(after, [{ ...before[0], terminal: after[0].terminal }, { ...before[1], clients: 1 }]);
  connection.close();
});

Deno.test("an upgrade keeps history, modes, half a sequence, unread input and a scrolled view", async () => {
  await using desk = new Desk();
  const probe = await desk.probe("p");
  const gate = `${desk.home}/gate`, paste = "0123456789".repeat(30_000);
  await desk.create("slow", [script(desk, `stty raw -echo; mkfifo $1; cat $1; cat > $1.in`), gate]);
  await until(() => existsSync(gate), "the slow reader to start");
  equal((await desk.run(["a", "send", "slow", "-"], { stdin: paste })).code, 0);
  await desk.mux("a", "rename", "slow", "slower");
  const wall = await desk.wall(["p"]);
  const lines = Array.from({ length: 500 }, (_, i) => `\x1b[3${i % 8}mline ${i}.\r\n`).join("");
  await probe.print(`${lines}\x1b]2;title\x07\x1b[?1h\x1b[?2004hend\x1b[38;5`);
  await wall.waitFor("end");
  const capture = () => desk.mux("a", "capture", "p", "--scrollback", "--ansi");
  const captured = await capture(), listed = await desk.list();
  wall.type(`${PREFIX}[k`);
  await wall.waitFor(/\[scroll|\d+\/\d+/);

  await desk.mux("d", "upgrade");
  equal(await capture(), captured);
  same(await desk.list(), listed);
  await probe.print(";200m!");
  wall.type("g");
  await wall.waitFor("line 0.");
  wall.type("q");
  await wall.waitFor("end!");
  ok((await capture()).includes("38;5;200m!"));
  wall.type("\x1b[A");
  wall.paste("x");
  await probe.receives("\x1bOA\x1b[200~x\x1b[201~");
  await Deno.writeTextFile(gate, "");
  await until(() => readText(`${gate}.in`) === paste, "the unread paste");
});

Deno.test("an upgraded daemon still owns its socket, leaks nothing, and sees exits", async () => {
  await using desk = new Desk();
  const wall = await desk.wall(["a", "b"]);
  const waiting = desk.run(["a", "run", "b", "--", "mkfifo gate; cat gate; (exit 7)"]);
  await until(() => existsSync(`${desk.home}/gate`), "the command to start");
  await desk.mux("d", "upgrade");
  await Deno.writeTextFile(`${desk.home}/gate`, "after");
  same(await waiting, { code: 7, stdout: "after", stderr: "" });
  await desk.refuses(["d", "run"], 1, /already runs/);
  same(
    [...Deno.readDirSync(desk.home)].map(({ name }) => name).filter((name) =>
      name.startsWith("mux.")
    ).sort(),
    [
      "mux.sock",
      "mux.sock.agent",
      "mux.sock.lock",
      "mux.sock.shell",
    ],
  );

  await desk.create("fds", [
    "sh",
    "-c",
    "for n in 3 4 5 6 7 8 9; do (: <&$n) 2>&- && echo leak; done; ls /dev/fd | wc -l; cat",
  ]);
  const connection = await desk.connect();
  const { mirror } = new Attachment(connection, { name: "fds", output: "screen" });
  await until(() => mirror.lines.length > 0 && plainText(mirror.lines[0]) !== "", "the count");
  ok(Number(plainText(mirror.lines[0])) <= 5, plainText(mirror.lines[0]));
  connection.close();
  wall.type("exit\r");
  await untilLive(wall, 1);
  await until(() => desk.saved().join() === "b", "the ended pane to leave");
});

Deno.test("an upgrade is refused while a session is ending, or to what is not mux", async () => {
  await using desk = new Desk();
  const ready = `${desk.home}/ready`;
  await desk.create("stubborn", ["sh", "-c", `trap '' HUP TERM; : >${ready}; cat`]);
  await until(() => existsSync(ready), "the trap");
  const refusals: [string, RegExp][] = [
    [`${desk.home}/absent`, /absent cannot take over: .*(not found|No such file)/],
    [script(desk, "cat >/dev/null"), /did not answer as mux does/],
    [script(desk, "exec yes"), /cannot take over/],
    [script(desk, "kill -SEGV $$"), /it ended with SIGSEGV/],
    [script(desk, `printf '\\033]2;x\\007boom' >&2; exit 3`), /^[^\x1b]*boom/],
  ];
  for (const [path, why] of refusals) await desk.refuses(["d", "upgrade", path], 1, why);

  const connection = await desk.connect();
  const [, upgrade] = await Promise.all([
    connection.request("end", { name: "stubborn" }),
    connection.request("upgrade", { executable: MUX }).catch((error) => error.message),
  ]);
  equal(upgrade, "session stubborn is ending");
  connection.close();
});

testWith(
  ["sshd"],
  "an older daemon shows in ls and the picker, until install upgrades it",
  async () => {
    await using far = await Sshd.start();
    await using box = new Laptop(far.clientConfig({}, "far"));
    await far.mux("a", "new", "job");
    await far.mux("d", "upgrade", await buildVersion(`${box.home}/older`, "0.0.1"));
    saveWall(box, [], ["far"]);
    const listed = async () => (await box.run(["ls"])).stdout;
    match(await listed(), /^far: \(older mux 0\.0\.1; run `mux install far`\)\n +job /);
    const wall = box.open([]);
    await wall.waitFor(/far .*1 session.*older mux 0\.0\.1/);

    match(
      (await box.run(["install", "far"])).stdout,
      /upgraded the daemon from 0\.0\.1 .* 1 session/,
    );
    match(await listed(), /^far:\n +job /);
    await wall.waitFor((text) => /far .*1 session/.test(text) && !text.includes("older"));
  },
);

testWith(["sshd"], "a QUIC pane comes back after an upgrade", async () => {
  await using far = await Sshd.start();
  await using box = new Laptop();
  const { port, code } = await listenForQuic(far);
  await far.mux("a", "new", "q");
  saveWall(box, [`${await pair(box, port, code)}#q`]);
  const wall = box.open([]);
  await untilLive(wall, 1);
  await far.mux("d", "upgrade");
  await far.mux("a", "send", "q", "echo after$((1+1))", "--key", "Enter");
  await wall.waitFor("after2");
  await answers(wall);
});

Deno.test("a client that is mid-frame, and has stopped reading, loses nothing in an upgrade", async () => {
  await using desk = new Desk();
  await desk.create("count", ["sh", "-c", "read go; seq 150000; cat"]);
  const probe = await desk.probe("keys");
  const socket = await Deno.connect({ transport: "unix", path: desk.socket });
  let gate = Promise.resolve(), printed = "";
  const connection = await Connection.open(
    {
      read: async (buffer) => (await gate, socket.read(buffer)),
      write: (bytes) => socket.write(bytes),
      close: () => socket.close(),
    },
    false,
    new AbortController().signal,
  );
  const output = (bytes: Uint8Array) => void (printed += toText(bytes));
  const counter = new Attachment(connection, { name: "count", output: "raw" }, { output });
  const keys = new Attachment(connection, { name: "keys", output: "none" });
  await keys.ready;
  const stall = Promise.withResolvers<void>(), frame = new ByteWriter();
  gate = stall.promise;
  counter.type(toBytes("\r"));
  // More than the socket holds has been printed, so the rest waits in the daemon.
  await desk.mux("a", "wait", "count", "--text", "^1\\d{5}$");
  writeFrame(frame, Binary.input, keys.channel, toBytes("whole"));
  await socket.write(frame.view().subarray(0, 11));
  // Nothing else may be written inside that frame, not even a heartbeat.
  connection.peer.send = () => {};
  await desk.mux("d", "upgrade");
  await socket.write(frame.view().subarray(11));
  delete (connection.peer as Partial<Peer>).send;
  await probe.receives("whole");
  stall.resolve();
  await until(() => printed.endsWith("\n150000\r\n"), "the last number");
  equal(printed.split("\r\n").slice(1, -1).findIndex((line, i) => line !== `${i + 1}`), -1);
  connection.close();
});

for (const level of ["place", "off"]) {
  Deno.test(`an upgrade keeps an outcome and its output under restore = "${level}"`, async () => {
    await using desk = new Desk();
    desk.write(desk.configPath, `restore = "${level}"\n`);
    await desk.mux("a", "new", "failed", "--", "seq 5000; exit 3");
    const connection = await desk.connect();
    const outcome = async () => (await connection.list()).saved.at(0)?.outcome;
    await until(async () => await outcome() !== undefined, "the outcome");
    const before = await outcome();
    const capture = () => desk.mux("a", "capture", "failed", "--saved", "--scrollback");
    const output = await capture();
    match(output, /^1\n2\n[^]*\n5000$/m);
    for (const _ of "12") await desk.mux("d", "upgrade");
    same(await outcome(), before);
    equal(await capture(), output);
    connection.close();
  });
}

Deno.test("an upgrade keeps tmux's options and buffers, and a pane that is to remain", async () => {
  await using desk = new Desk();
  await desk.mux("w", "new_tab", "--host", "local", "--remain", "--", "read line");
  await desk.mux("tmux", "set", "-g", "@colour", "red", ";", "setb", "first");
  const [{ name, uid }] = await desk.list();
  await desk.mux("d", "upgrade");
  await desk.mux("tmux", "setb", "second");
  equal((await desk.mux("tmux", "show", "-gv", "@colour")).trim(), "red");
  equal(
    (await desk.mux("tmux", "lsb", "-F", "#{buffer_name} #{buffer_sample}")).trim(),
    "buffer1 second\nbuffer0 first",
  );
  await desk.mux("a", "send", name, "--key", "Enter");
  await until(async () => (await desk.names()).length === 0, "the exit");
  const connection = await desk.connect(), { ended, saved } = await connection.list();
  connection.close();
  same([ended, saved.map((one) => one.uid)], [[], [uid]]);
});

Deno.test("a saved session that is being read can be read on after an upgrade", async () => {
  await using desk = new Desk();
  await desk.mux("a", "new", "failed", "--", "seq 300; exit 3");
  await until(async () => (await desk.names()).length === 0, "the exit");
  const connection = await desk.connect();
  const reader = new Attachment(connection, { name: "failed", saved: true, output: "none" });
  await reader.ready;
  const read = (freeze?: "screen" | "all") =>
    connection.request("rows", { attachment: reader.channel, freeze, from: 0, count: 5 });
  for (const freeze of ["all", "screen"] as const) {
    const before = await read(freeze);
    await desk.mux("d", "upgrade");
    same(await read(), before);
  }
  connection.close();
});

Deno.test("a command that is watched through an upgrade leaves no outcome when it succeeds", async () => {
  await using desk = new Desk();
  await desk.create("a");
  const job = "sleep 3.1; echo long enough; until [ -e over ]; do sleep 0.02; done";
  await desk.mux("a", "new", "job", "--", job);
  saveWall(desk, [`${desk.local}#job`, `${desk.local}#a`]);
  const wall = desk.open([]);
  await wall.waitFor(/^long enough/m);
  await desk.mux("d", "upgrade");
  desk.write(`${desk.home}/over`, "");
  await until(async () => !(await desk.names()).includes("job"), "the exit");
  same(JSON.parse(await desk.mux("a", "list", "--saved", "--json")), []);
});

Deno.test("saved output that is cleared just before an upgrade leaves the disk", async () => {
  await using desk = new Desk();
  await desk.create("a", [
    "sh",
    "-c",
    "echo secret; read line; printf '\\033[2J\\033[3Jcleared'; cat",
  ]);
  desk.write(desk.configPath, 'restore = "history"\n');
  const folder = `${desk.env.XDG_STATE_HOME}/mux/sessions`;
  const isSaved = () =>
    existsSync(folder) &&
    readdirSync(folder, { recursive: true }).some((path) => `${path}`.endsWith("/screen"));
  await until(isSaved, "the save");
  desk.write(desk.configPath, "");
  await desk.mux("a", "list", "--saved");
  await desk.mux("a", "send", "a", "--key", "Enter");
  await desk.mux("a", "wait", "a", "--text", "cleared");
  await desk.mux("d", "upgrade");
  await until(() => !isSaved(), "the output to be deleted");
});

testWith(["git"], "an upgrade waits for a worktree that is half made", async () => {
  await using desk = new Desk();
  const [repository, begun, gate, tried] = ["repository", "begun", "gate", "tried"].map((name) =>
    `${desk.home}/${name}`
  );
  const steps = 'git init -q "$0" && cd "$0" && echo text >file && git add file && ' +
    "git -c user.name=a -c user.email=a@example.com commit -q -m start";
  await desk.run(["-c", steps, repository], { program: "sh" });
  desk.write(
    `${desk.home}/bin/git`,
    `#!/bin/sh
case "$*" in *"reset --hard"*) : >${begun}; until [ -e ${gate} ]; do sleep 0.02; done ;; esac
PATH=\${PATH#*:} exec git "$@"`,
  );
  Deno.chmodSync(`${desk.home}/bin/git`, 0o755);
  desk.env.PATH = `${desk.home}/bin:${desk.env.PATH}`;
  await desk.create("a");
  const connection = await desk.connect();
  const making = connection.request("worktree", { folder: repository, branch: "fix" });
  await until(() => existsSync(begun), "the checkout");
  const upgrade = connection.request("upgrade", {
    executable: script(desk, `${MUX} "$@" && : >${tried}`),
  });
  await until(() => existsSync(tried), "the trial");
  for (const _ of "123") await desk.mux("d", "status");
  const log = readText(`${desk.env.XDG_STATE_HOME}/mux/daemon.log`);
  desk.write(gate, "");
  const [{ path }] = await Promise.all([making, upgrade]).finally(() => connection.close());
  ok(!log.includes("handing over"), log);
  equal(readText(`${path}/file`), "text\n");
});
