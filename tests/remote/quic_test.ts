import {
  deepStrictEqual as same,
  match,
  notStrictEqual,
  ok,
  strictEqual as equal,
  throws,
} from "node:assert";
import { existsSync } from "node:fs";
import { Laptop } from "../support/laptop.ts";
import { testWith } from "../support/programs.ts";
import { answers, listenForQuic, pair, untilLive } from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";

testWith(
  ["sshd"],
  "without the right secret and certificate, a client gets nothing and is told why",
  async () => {
    await using far = await Sshd.start();
    await using box = new Laptop();
    const { port, code } = await listenForQuic(far);
    const [, hash, secret] = code.split(":"), zeros = "0".repeat(64);
    const create = () => box.run(["a", "new", "mine", "--host", `quic://127.0.0.1:${port}`]);
    const refused = async (reason: RegExp) => {
      const { code, stderr } = await create();
      equal(code, 1);
      match(stderr, reason);
    };
    await refused(/not paired/);
    await pair(box, port, `mux1:${hash}:${zeros}`);
    await refused(/wrong pairing secret/);
    await pair(box, port, `mux1:${zeros}:${secret}`);
    await refused(/the certificate is not the paired one/);
    same(JSON.parse(await far.mux("a", "list", "--json")), []);
    await pair(box, port, code);
    equal((await create()).code, 0);
    match(await far.mux("a", "list"), /mine/);
  },
);

testWith(
  ["sshd"],
  "pairing over ssh stores private keys, and new keys lock the old out",
  async () => {
    await using far = await Sshd.start({ login: "echo Welcome" });
    await using box = new Laptop(far.clientConfig());
    const { port, code } = await listenForQuic(far), host = `quic://127.0.0.1:${port}`;
    equal((await box.run(["pair", host, "--ssh", "box"])).code, 0);
    const keys = [
      `${far.env.XDG_STATE_HOME}/mux/quic/identity`,
      `${box.env.XDG_STATE_HOME}/mux/quic/127.0.0.1:${port}`,
    ];
    same(keys.map((path) => Deno.statSync(path).mode! & 0o777), [0o600, 0o600]);
    const wall = box.open([host]);
    await untilLive(wall, 1);
    await answers(wall);

    const renewed = (await far.mux("d", "pair", "--new")).trim();
    for (const part of [1, 2]) notStrictEqual(renewed.split(":")[part], code.split(":")[part]);
    await wall.waitFor("is unreachable");
    match((await box.run(["a", "list", "--host", host])).stderr, /not the paired one/);
    await pair(box, port, renewed);
    wall.type("\r");
    await untilLive(wall, 1);
    await answers(wall);
  },
);

testWith(["sshd"], "a restarted daemon does not listen until it is asked again", async () => {
  await using far = await Sshd.start();
  const { port } = await listenForQuic(far);
  const bind = () => Deno.listenDatagram({ transport: "udp", hostname: "127.0.0.1", port }).close();
  throws(bind, Deno.errors.AddrInUse);
  await far.mux("d", "stop");
  await far.mux("d", "start");
  bind();
});

Deno.test("text that is not a pairing code is refused", async () => {
  await using box = new Laptop();
  const { code, stderr } = await box.run(["pair", "quic://127.0.0.1"], { stdin: "mux1:ab:cd" });
  equal(code, 2);
  match(stderr, /not a pairing code/);
  ok(!existsSync(`${box.env.XDG_STATE_HOME}/mux/quic`));
});
