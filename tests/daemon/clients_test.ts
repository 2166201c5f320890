/** Faults that people have met in other multiplexers: sizes, floods, leaks, versions and sockets. */

import {
  deepStrictEqual as same,
  doesNotMatch,
  match,
  ok,
  strictEqual as equal,
} from "node:assert";
import { existsSync } from "node:fs";
import { VERSION } from "../../system/program.ts";
import { toText } from "../../term/bytes.ts";
import { Attachment } from "../../wire/attachment.ts";
import { PREAMBLE } from "../../wire/frames.ts";
import { Peer } from "../../wire/peer.ts";
import { DAEMON_NOTES, PROTOCOL_VERSION } from "../../wire/protocol.ts";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { MockDaemon } from "../support/mock_daemon.ts";
import { becomes, isLive, shows } from "../support/panes.ts";
import { testWith } from "../support/programs.ts";
import { TcpRelay } from "../support/relay.ts";
import { answers, ESCAPE, PREFIX, saveWall, untilLive, untilSaved } from "../support/remote.ts";

function residentMegabytes(pid: number): number {
  const { stdout } = new Deno.Command("ps", { args: ["-o", "rss=", "-p", `${pid}`] }).outputSync();
  return Number(toText(stdout)) / 1024;
}

Deno.test("over a slow link, every line of output is in the history once", async () => {
  await using box = new Desk();
  await box.create("a", ["sh", "-c", "stty -echo; read go; seq 1000; read line"]);
  using relay = await TcpRelay.between(`${box.home}/slow.sock`, box.socket);
  relay.delayMs = 100;
  const wall = box.open(["--sock", "slow.sock", "-s", "a"]);
  await untilLive(wall, 1);
  await box.mux("a", "wait", "a", "--idle", "50");
  wall.type("\r");
  await wall.waitFor("\n1000");
  wall.type(`${PREFIX}[kVgy`);
  await becomes(() => wall.copies, [Array.from({ length: 1000 }, (_, i) => `${i + 1}\n`).join("")]);
});

Deno.test("the client that is typed in sets the size, and looking never does", async () => {
  await using box = new Desk();
  const large = await box.wall(["a"], { size: { cols: 160, rows: 41 } });
  const small = await box.wall(["a"], { size: { cols: 65, rows: 36 } });
  await box.sized("a", "65x34");
  for (const [wall, size] of [[large, "39 160"], [small, "34 65"]] as const) {
    wall.type("clear; stty size\r");
    for (const each of [large, small]) await shows(each, "a", size);
  }
  const env = { XDG_STATE_HOME: `${box.home}/elsewhere` }, third = box.open(["-s", "z"], { env });
  await untilLive(third, 1);
  third.type(`${PREFIX}s\r`);
  await third.waitFor("34 65");
  third.type(ESCAPE);
  await box.mux("a", "capture", "a");
  large.type(`\x1b[I\x1b[<35;9;9M${PREFIX}[`);
  await large.waitFor("[scroll 0/");
  const { cols, rows } = await box.session("a");
  same([cols, rows], [65, 34]);
  await small.close();
  await box.sized("a", "160x39");
});

Deno.test("a flood in one pane leaves the next one usable, and Ctrl-C stops it", async () => {
  await using box = new Desk();
  const wall = await box.wall(["a", "b"]);
  wall.type("yes\r");
  await shows(wall, "a", /(\ny){20}/);
  for (let round = 0; round < 20; round++) await answers(wall, 2);
  wall.type(`${PREFIX}1\x03`);
  await shows(wall, "a", /\$\s*$/);
  await answers(wall);
});

testWith(
  ["ps"],
  "a client that stops reading in a flood slows nobody and costs no memory",
  async () => {
    await using box = new Desk();
    const stuck = await box.wall(["a"]), other = await box.wall(["a"]);
    const pids = [await box.daemonPid(), stuck.pid];
    const flood = async (round: number): Promise<number[]> => {
      other.type(`seq -f %0140.0f 300000; echo round$((${round}))\r`);
      await other.waitFor(`round${round}`);
      return pids.map(residentMegabytes);
    };
    stuck.paused = true;
    const before = await flood(1);
    match(await box.mux("ls"), / a +150x29/);
    await flood(2);
    // 84 MB has gone by since the first measure.
    const after = await flood(3);
    ok(after.every((megabytes, i) => megabytes < before[i] + 25), `${before} to ${after}`);
    stuck.paused = false;
    await stuck.waitFor("round3");
    await answers(stuck);
  },
);

Deno.test({
  name: "memory and descriptors level off over 1,000 rounds of attach and detach (needs /proc)",
  ignore: !existsSync("/proc/self/fd"),
  async fn(): Promise<void> {
    await using box = new Desk();
    await box.create("a", ["sh", "-c", "seq -f %070.0f 5000; read line"]);
    const pid = await box.daemonPid();
    const descriptors = (): number => [...Deno.readDirSync(`/proc/${pid}/fd`)].length;
    const rounds = async (count: number): Promise<number> => {
      for (let round = 0; round < count; round++) {
        const connection = await box.connect();
        const attachment = new Attachment(connection, {
          name: "a",
          output: "screen",
          holder: true,
        });
        await attachment.rows(0, 10, "all");
        // Every other client goes without a word, as one that is killed does.
        if (round % 2 === 0) attachment.detach();
        connection.close();
      }
      return residentMegabytes(pid);
    };
    const before = await rounds(1000), open = descriptors(), after = await rounds(1000);
    ok(after < before + 15, `${before} to ${after}`);
    await until(() => descriptors() <= open, "the descriptors to be closed");
    await becomes(async () => (await box.session("a")).clients, 0);
  },
});

Deno.test("a daemon of another version is joined, if it speaks the protocol", async () => {
  await using box = new Desk();
  using _daemon = new MockDaemon(`${box.home}/old.sock`, "an old title");
  const wall = box.open(["--sock", "old.sock", "-s", "main"]);
  await isLive(wall, "main");

  await untilSaved(box, "hosts", "old.sock");
  match(await box.mux("ls"), /main .*an old title/);
});

Deno.test("a daemon of a newer protocol is named with both versions, and left running", async () => {
  await using box = new Desk();
  const path = `${box.home}/old.sock`,
    hello = { version: "99.0.1", capabilities: [], instance: "old", pid: 0 };
  using listener = Deno.listen({ transport: "unix", path });
  (async () => {
    for await (const stream of listener) {
      const peer = new Peer(stream);
      peer.sendRaw(PREAMBLE);
      peer.note(DAEMON_NOTES.hello, 0, { ...hello, protocol: PROTOCOL_VERSION + 1 });
      peer.receive(() => {}, { expectsPreamble: false }).finally(() => peer.close());
    }
  })().catch(() => {});
  const { ino } = Deno.statSync(path), both = RegExp(`99\\.0\\.1.*${VERSION}`);
  saveWall(box, [`--sock ${path}#a`]);
  const listed = await box.mux("ls");
  match(listed, both);
  doesNotMatch(listed, /no sessions/);
  await box.refuses(["--sock", path], 1, both);
  await box.refuses(["d", "start", "--sock", path], 1, both);
  await shows(box.open([]), "a", both);
  equal(Deno.statSync(path).ino, ino);
});

Deno.test("XDG_RUNTIME_DIR has no say in which sessions there are", async () => {
  await using box = new Desk();
  const env = { XDG_RUNTIME_DIR: `${box.home}/run` };
  Deno.mkdirSync(env.XDG_RUNTIME_DIR);
  await box.run(["a", "new", "a"], { env });
  Deno.removeSync(env.XDG_RUNTIME_DIR);
  match(await box.mux("ls"), / a +80x24/);
  // The default socket is the developer's own, so it is only spelled here, and never opened.
  const paths = JSON.stringify(import.meta.resolve("../../state/folders.ts"));
  const format = ["eval", "--no-config", `console.log((await import(${paths})).localSocket())`];
  for (const XDG_RUNTIME_DIR of [env.XDG_RUNTIME_DIR, ""]) {
    const { stdout } = await box.run(format, {
      program: Deno.execPath(),
      env: { XDG_RUNTIME_DIR, MUX_SOCK: "" },
    });
    equal(stdout, `/tmp/mux-${Deno.uid()}/default.sock\n`);
  }
});

Deno.test("a socket that a cleaner deletes is bound again, by the same daemon", async () => {
  await using box = new Desk();
  const folder = `${box.home}/cleaned`, socket = box.env.MUX_SOCK = `${folder}/mux.sock`;
  const wall = box.open([]);
  await untilLive(wall, 1);
  const pid = await box.daemonPid(socket);
  for (const [name, victim] of [["a", socket], ["b", folder]]) {
    Deno.removeSync(victim, { recursive: true });
    await box.mux("a", "new", name);
    equal(await box.daemonPid(socket), pid);
  }
  same(await box.names(socket), ["0", "a", "b"]);
  equal(Deno.statSync(socket).mode! & 0o777, 0o600);
  await answers(wall);
});
