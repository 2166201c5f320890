import { deepStrictEqual as same, match, ok, strictEqual as equal } from "node:assert";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { ByteWriter, concatBytes, toBytes } from "../../term/bytes.ts";
import { writeFrame } from "../../wire/frames.ts";
import { CLIENT_NOTES, encodeBody, PROTOCOL_VERSION, REQUESTS } from "../../wire/protocol.ts";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { becomes, paneOf, shows } from "../support/panes.ts";
import { answers, stateFile } from "../support/remote.ts";

const NOBODY = 65534;

function frame(type: number, body: Uint8Array): Uint8Array {
  const out = new ByteWriter();
  writeFrame(out, type, 1, body);
  return out.view();
}

function noise(length: number, seed: number): Uint8Array {
  return createHash("shake256", { outputLength: length }).update(`${seed}`).digest();
}

Deno.test("clients that start a daemon at the same moment all get the same one", async () => {
  await using box = new Desk();
  await Promise.all([..."abcd"].map((name) => box.mux("a", "new", name)));
  same(await box.names(), [..."abcd"]);
  await box.refuses(["d", "run"], 1, /a daemon already runs on/);
  equal(stateFile(box, "daemon.log").match(/listening on/g)!.length, 1);
});

Deno.test("the socket and its folder are the owner's alone, whatever the umask", async () => {
  await using box = new Desk();
  box.env.MUX_SOCK = `${box.home}/made/mux.sock`;
  const { stdout } = await box.run(["-c", "umask 0; mux a new a && mux a run a -- umask"], {
    program: "/bin/sh",
  });
  const mode = (path: string): number => Deno.statSync(path).mode! & 0o777;
  same([mode(box.env.MUX_SOCK), mode(`${box.home}/made`), stdout], [0o600, 0o700, "0000\n"]);
});

Deno.test({
  name: "a folder that someone else owns is refused (needs root, to give one away)",
  ignore: Deno.uid() !== 0,
  async fn(): Promise<void> {
    await using box = new Desk();
    const folder = `${box.home}/theirs`;
    Deno.mkdirSync(folder);
    Deno.chownSync(folder, NOBODY, NOBODY);
    for (const verb of ["start", "run", "status"]) {
      await box.refuses(["d", verb, "--sock", `${folder}/s`], 1, /theirs is owned by another user/);
    }
    same([...Deno.readDirSync(folder)], []);
  },
});

Deno.test("a file in the socket's place is kept, and a path that is too long is explained", async () => {
  await using box = new Desk();
  box.write(`${box.home}/notes`, "mine");
  await box.refuses(["d", "start", "--sock", "notes"], 1, /not a socket/);
  equal(Deno.readTextFileSync(`${box.home}/notes`), "mine");
  await box.refuses(["d", "start", "--sock", "s".repeat(120)], 1, /longer than a socket's/);
});

Deno.test("status describes the daemon, and stop refuses while sessions run", async () => {
  await using box = new Desk();
  await box.refuses(["d", "status"], 1, /no daemon is running/);
  ok(!existsSync(box.socket));
  await box.create("a", ["sh", "-c", "trap ': > hung-up; exit' HUP; : > ready; read line"]);
  await box.mux("d", "start");
  const { pid, version, sessions } = JSON.parse(await box.mux("d", "status", "--json"));
  same([pid, `mux ${version}\n`, sessions], [await box.daemonPid(), await box.mux("--version"), 1]);
  await box.refuses(["d", "stop"], 1, /1 session is still running\n.*--force/);
  same(await box.names(), ["a"]);
  await box.mux("d", "stop", "--force");
  await until(() => existsSync(`${box.home}/hung-up`), "the program to be hung up on");
  await box.refuses(["d", "status"], 1, /no daemon is running/);
});

Deno.test("mux d run stays in the foreground until it is stopped", async () => {
  await using box = new Desk();
  const daemon = box.open(["d", "run"]);
  await daemon.waitFor("listening on");
  equal(await box.daemonPid(), daemon.pid);
  await box.mux("d", "stop");
  equal(await daemon.exited(), 0);
});

Deno.test("a malformed or oversized frame costs only its own connection", async () => {
  await using box = new Desk();
  const wall = await box.wall(["a"]), pid = await box.daemonPid();
  const greeting = { protocol: PROTOCOL_VERSION, version: "test", capabilities: [] };
  const hello = frame(CLIENT_NOTES.hello.type, encodeBody(greeting));
  const huge = { name: "a", output: "screen", size: { cols: 1e9, rows: -1 } };
  const inputs = [
    [toBytes("GET / HTTP/1.1\r\n\r\n")],
    [noise(4096, 1)],
    [frame(REQUESTS.stop.type, encodeBody({ force: true }))],
    [hello, Uint8Array.of(REQUESTS.list.type, 255, 255, 255, 255)],
    [hello, Uint8Array.of(REQUESTS.list.type, 0, 0, 0, 0)],
    [hello, frame(REQUESTS.list.type, toBytes("{not json"))],
    [hello, frame(REQUESTS.attach.type, encodeBody(huge))],
  ];
  for (const input of inputs) {
    const stream = await Deno.connect({ transport: "unix", path: box.socket });
    await stream.write(concatBytes(input));
    let closed = false;
    stream.readable.pipeTo(new WritableStream()).catch(() => {}).finally(() => closed = true);
    await until(() => closed, "the daemon to hang up");
  }
  const newer = await box.connect();
  newer.peer.send(0x7e, 1, toBytes("a frame of a later version"));
  equal((await newer.list().finally(() => newer.close())).sessions[0].cols, 150);
  await answers(wall);
  equal(await box.daemonPid(), pid);
});

Deno.test("random bytes and endless sequences harm only the screen that prints them", async () => {
  await using box = new Desk();
  const probe = await box.probe("noisy");
  const wall = await box.wall(["calm", "noisy"]);
  await answers(wall);
  await shows(wall, "calm", /sum\d+\n\$/);
  const calm = paneOf(wall, "calm"), megabyte = 1 << 20;
  const outputs = [
    noise(200_000, 2),
    ...["]2;", "]52;c;", "]8;;", "Pq", "_G", "]1337;File=:"].map((start) =>
      `\x1b${start}${"A".repeat(3 * megabyte)}\x1b\\`
    ),
    `\x1b[${"1;".repeat(megabyte)}m`,
    `e${"\u0301".repeat(megabyte)}`,
    [..."@LMPSTXbI"].map((final) => `x\x1b[2147483647${final}`).join(""),
  ];
  for (const [step, output] of outputs.entries()) {
    await probe.print(output);
    // A reset comes first after the random bytes only: the others must leave nothing behind.
    await probe.print(`${step === 0 ? "\x18\x1bc" : ""}\r\nafter ${step}`);
    await shows(wall, "noisy", `after ${step}`);
    ok(!paneOf(wall, "noisy")!.text.includes("AAA"));
    await becomes(() => paneOf(wall, "calm"), calm);
  }
  await answers(wall);
  match(stateFile(box, "daemon.log"), /^(.*(listening on|started).*\n)+$/);
});

Deno.test("a program that closes its terminal is heard when it opens it again", async () => {
  await using box = new Desk();
  const script =
    "exec </dev/null >/dev/null 2>&1; mkfifo gate; cat gate >log; echo again >/dev/tty";
  await box.create("a", ["sh", "-c", `${script}; exec sleep 600`]);
  await until(() => existsSync(`${box.home}/gate`), "the terminal to be closed");
  equal((await box.mux("a", "capture", "a")).trim(), "");
  await Deno.writeTextFile(`${box.home}/gate`, "");
  await box.mux("a", "wait", "a", "--text", "again", "--timeout", "20");
});
