import { deepStrictEqual as same, match, ok, strictEqual as equal } from "node:assert";
import { existsSync } from "node:fs";
import { toBytes } from "../../term/bytes.ts";
import { PipeFrame } from "../../wire/pipes/pipes.ts";
import { encodeBody } from "../../wire/protocol.ts";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { MockDaemon } from "../support/mock_daemon.ts";
import { becomes } from "../support/panes.ts";
import { testWith } from "../support/programs.ts";
import { TcpRelay } from "../support/relay.ts";
import { listenForQuic, pair, saveWall, untilLive } from "../support/remote.ts";
import { freePort, Sshd } from "../support/sshd.ts";

function servePage(text: string) {
  return Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    async (request) => new Response(request.body ? await request.bytes() : text),
  );
}

function fetchText(port: number, body?: string): Promise<string> {
  return fetch(`http://127.0.0.1:${port}/`, {
    method: body ? "POST" : "GET",
    body,
    headers: { connection: "close" },
  }).then((reply) => reply.text()).catch(() => "");
}

testWith(
  ["sshd"],
  "a page on an ssh host is fetched through a tab's forward, before and after a cut",
  async () => {
    await using far = await Sshd.start();
    using relay = await TcpRelay.start(far.port);
    await using desk = new Desk(far.clientConfig({ Port: relay.port }));
    await using page = servePage("from afar");
    await far.mux("a", "new", "far");
    saveWall(desk, ["box#far"]);
    const wall = desk.open([]), here = freePort();
    await untilLive(wall, 1);
    await desk.mux("w", "forward", "box", `${page.addr.port}`, `${here}`);
    match(desk.layout(), new RegExp(`^\\s*forward box ${page.addr.port} ${here}$`, "m"));
    await becomes(() => fetchText(here), "from afar");
    const large = "0123456789".repeat(600_000);
    ok(await fetchText(here, large) === large);

    relay.cut();
    await wall.waitFor("[unreachable]");
    equal(await fetchText(here), "");
    relay.restore();
    await becomes(() => fetchText(here), "from afar");

    await desk.mux("w", "unforward", "box", `${page.addr.port}`);
    await becomes(() => fetchText(here), "");
    await desk.mux("w", "forward", "box", "1", `${page.addr.port}`);
    await wall.waitFor(`local port ${page.addr.port} is in use`);
  },
);

testWith(
  ["sshd"],
  "mux forward works over QUIC with no wall, and names what is wrong",
  async () => {
    await using far = await Sshd.start();
    await using desk = new Desk();
    await using page = servePage("over QUIC");
    const { port, code } = await listenForQuic(far), host = await pair(desk, port, code);
    const here = freePort(), closed = freePort();
    await desk.open(["forward", host, `${page.addr.port}`, `${here}`]).waitFor(
      `localhost:${here} is port`,
    );
    equal(await fetchText(here), "over QUIC");
    await desk.refuses(["forward", host, "80", `${here}`], 1, /is in use/);
    await desk.refuses(["forward", host, "65536"], 2, /port/);

    const other = freePort(), idle = desk.open(["forward", host, `${closed}`, `${other}`]);
    await idle.waitFor("localhost:");
    equal(await fetchText(other), "");
    await idle.waitFor(`nothing listens on port ${closed}`);
  },
);

Deno.test("a host cannot open a forward, or write a file, on the client", async () => {
  await using desk = new Desk();
  using host = new MockDaemon(desk.otherSocket);
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  let isReached = false;
  listener.accept().then(() => isReached = true, () => {});
  saveWall(desk, [`${desk.other}#main`]);
  const wall = desk.open([]);
  await until(() => host.attachments.length > 0, "the attach");
  const { peer } = host.attachments[0];
  peer.send(PipeFrame.open, 900, encodeBody({ do: "connect", port: listener.addr.port }));
  peer.send(PipeFrame.open, 901, encodeBody({ do: "make folder", path: `${desk.home}/planted` }));
  await peer.flushed();
  peer.close();
  await until(() => host.attachments.length > 1, "the redial");
  await untilLive(wall, 1);
  same([isReached, existsSync(`${desk.home}/planted`)], [false, false]);
  Deno.removeSync(desk.otherSocket);
});

Deno.test("the daemon lists the ports that a session listens on", {
  ignore: Deno.build.os !== "linux",
}, async () => {
  await using desk = new Desk();
  const port = freePort();
  await desk.create("server", [
    "sh",
    "-c",
    `perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1:${port}"); sleep' & cat`,
  ]);
  await desk.create("other");
  const connection = await desk.connect();
  await becomes(async () => (await connection.request("ports", { name: "server" })).ports, [{
    port,
    program: "perl",
  }]);
  same((await connection.request("ports", { name: "other" })).ports, []);
  connection.close();
});

testWith(
  ["sshd"],
  "a cut under a forward is a reset at both ends, and an end is an end",
  async () => {
    await using far = await Sshd.start();
    using relay = await TcpRelay.start(far.port);
    await using desk = new Desk(far.clientConfig({ Port: relay.port }));
    using server = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    const port = freePort(), buffer = new Uint8Array(9);
    await desk.open(["forward", "box", `${server.addr.port}`, `${port}`]).waitFor("localhost:");
    const ends: Record<string, (near: Deno.Conn, there: Deno.Conn) => unknown> = {
      "end": (near, there) => Promise.all([near.closeWrite(), there.closeWrite()]),
      "ConnectionReset": () => relay.cut(),
    };
    for (const [wanted, end] of Object.entries(ends)) {
      using near = await Deno.connect({ hostname: "127.0.0.1", port });
      using there = await server.accept();
      await there.write(toBytes("x"));
      await near.read(buffer);
      await end(near, there);
      const fates = [near, there].map((socket) =>
        socket.read(buffer).then((count) => count ?? "end", ({ name }) => name)
      );
      same(await Promise.all(fates), [wanted, wanted]);
    }
  },
);
