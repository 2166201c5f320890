import {
  deepStrictEqual as same,
  doesNotMatch,
  match,
  ok,
  strictEqual as equal,
} from "node:assert";
import * as fc from "fast-check";
import { ByteWriter, toBytes } from "../../term/bytes.ts";
import { Binary, DAEMON_NOTES, encodeBody } from "../../wire/protocol.ts";
import { Laptop, until } from "../support/laptop.ts";
import { MockDaemon } from "../support/mock_daemon.ts";
import { testWith } from "../support/programs.ts";
import { TcpRelay, UdpRelay } from "../support/relay.ts";
import {
  answers,
  listenForQuic,
  pair,
  PREFIX,
  saveWall,
  stateFile,
  untilLive,
} from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";

testWith(
  ["sshd"],
  "a local, an ssh and a QUIC pane come back from cut links with nothing lost",
  async () => {
    const passphrase = "open sesame";
    await using far = await Sshd.start({ passphrase });
    const { port, code } = await listenForQuic(far);
    using tcp = await TcpRelay.start(far.port);
    using udp = await UdpRelay.start(port);
    await using box = new Laptop(far.clientConfig({ Port: tcp.port }));
    const quic = await pair(box, udp.port, code);
    await Promise.all([
      box.run(["a", "new", "here"]),
      ...["ssh", "quic"].map((name) => far.mux("a", "new", name)),
    ]);
    const socket = `${box.home}/relay.sock`;
    using local = await TcpRelay.between(socket, box.env.MUX_SOCK);
    saveWall(box, [`--sock ${socket}#here`, "box#ssh", `${quic}#quic`]);
    const layout = stateFile(box, "layout");

    const wall = box.open([]);
    const logIn = async () => {
      await wall.waitFor(/box asks[^]*Enter passphrase/);
      wall.type(`${passphrase}\r`);
      await untilLive(wall, 3);
    };
    await logIn();
    for (const pane of [1, 2, 3]) {
      wall.type(`${PREFIX}${pane}kept=pane${pane}; echo before-$kept\r`);
      await wall.waitFor(`before-pane${pane}`);
    }

    tcp.cut();
    udp.cut();
    for (const name of ["ssh", "quic"]) {
      await far.mux("a", "send", name, "echo meanwhile-$kept", "--key", "Enter");
    }
    await wall.waitFor(/#ssh \[unreachable\].*#quic \[unreachable\]/);
    await answers(wall, 1);
    local.cut();
    await wall.waitFor("#here [unreachable]");
    local.restore();
    tcp.restore();
    udp.restore();
    await logIn();
    for (const pane of [1, 2, 3]) {
      wall.type(`${PREFIX}${pane}echo after-$kept\r`);
      await wall.waitFor(`after-pane${pane}`);
    }
    match(
      wall.text(),
      /before-pane1.*before-pane2.*before-pane3[^]*meanwhile-pane2.*meanwhile-pane3/,
    );
    same(stateFile(box, "layout").match(/\S+#\w+/g), layout.match(/\S+#\w+/g));
  },
);

testWith(
  ["sshd"],
  "a slow link works; a silent one is noticed, and keys typed at it never arrive",
  async () => {
    await using far = await Sshd.start();
    using relay = await TcpRelay.start(far.port);
    await using box = new Laptop(far.clientConfig({ Port: relay.port }));
    const wall = box.open(["box"]);
    await untilLive(wall, 1);
    relay.delayMs = 100;
    await answers(wall);
    relay.stall();
    relay.delayMs = 0;
    await wall.waitFor("no answer for 8 s");
    wall.type("too-late");
    await wall.waitFor("[keys dropped - the host is unreachable]");
    relay.restore();
    await untilLive(wall, 1);
    wall.type("\x15");
    await answers(wall);
    doesNotMatch(await far.mux("a", "capture", "0"), /too-late/);
  },
);

/** A screen update of any size, whose rows are taken as they are. */
function update(cols: number, rows: number, packed: Uint8Array[]): Uint8Array {
  const out = new ByteWriter();
  out.u8(19);
  for (const word of [cols, rows, 0xffff, 0xffff]) out.u16(word);
  out.raw(new Uint8Array(11));
  packed.forEach((row, y) => {
    out.u8(2);
    out.u16(y);
    out.raw(row);
    out.u8(10);
  });
  return out.view();
}

Deno.test("a hostile daemon can neither crash the wall nor draw outside its pane", async () => {
  const escapes = "\x1b]0;retitled\x07\x1b[2J\u009b2J\r\n";
  await using box = new Laptop();
  using daemon = new MockDaemon(`${box.home}/bad.sock`, escapes);
  await box.run(["a", "new", "good"]);
  saveWall(box, [`--sock ${daemon.path}#main`, `--sock ${box.env.MUX_SOCK}#good`]);
  const wall = box.open([]);
  await untilLive(wall, 2);
  await answers(wall, 2);
  const edge = wall.text().split("\n")[1].indexOf("│");
  const neighbour = () => wall.text().split("\n").map((line) => line.slice(edge).trimEnd());
  const before = neighbour();

  // An oversized screen, with escapes in a title, a cell and a link, and narrow cells marked wide.
  const cell = `\x04${String.fromCharCode(toBytes(escapes).length)}${escapes}`;
  const link = `\x02\0${cell.slice(1)}`;
  const row = toBytes(`${cell}${link}\u009b${"\x03@".repeat(5)}${"@".repeat(400)}`);
  const label = { title: escapes + "@".repeat(400), state: "idle", message: "", since: 0 };
  daemon.send(DAEMON_NOTES.label.type, encodeBody(label));
  daemon.send(Binary.screen, update(300, 100, Array(100).fill(row)));
  await until(() => wall.text().split("\n").at(-2)!.includes("@"), "the hostile screen");
  same(neighbour(), before);

  const noise = await fc.sample(fc.uint8Array({ minLength: 1 }), { seed: 3, numRuns: 3 });
  const malformed: [number, Uint8Array][] = [
    [Binary.screen, update(0xffff, 0xffff, [])],
    [Binary.screen, update(10, 1, [row, row])],
    [Binary.screen, update(10, 1, [toBytes("\x1b[2J")])],
    [DAEMON_NOTES.label.type, toBytes("null")],
    [DAEMON_NOTES.hello.type, toBytes("{")],
    [Binary.output, new Uint8Array(5 << 20)],
    ...noise.map((bytes): [number, Uint8Array] => [Binary.screen, bytes]),
  ];
  for (const [type, body] of malformed) {
    const count = daemon.attachments.length;
    daemon.send(type, body);
    await until(() => daemon.attachments.length > count, "a redial");
  }
  await untilLive(wall, 2);
  same(neighbour(), before);
  await answers(wall, 2);
  wall.type(`${PREFIX}s\r`);
  await wall.waitFor(/main +on this wall.*retitled/);
  ok(!/\x1b\]0;retitled|\u009b/.test(wall.written()));
  equal((await box.run(["ls"])).stdout.includes("\x1b"), false);
});
