import { deepStrictEqual as same, rejects, strictEqual as equal } from "node:assert";
import { sendHello } from "../daemon/server/greeting.ts";
import { parseHost } from "../state/host.ts";
import type { Clock } from "../system/clock.ts";
import { MuxError } from "../system/errors.ts";
import { newId } from "../system/ids.ts";
import { FakeClock } from "../tests/support/clock.ts";
import { MemoryDaemon, streamPair } from "../tests/support/memory_daemon.ts";
import { Connection } from "./connection.ts";
import { PREAMBLE } from "./frames.ts";
import { Link } from "./link.ts";
import { Peer } from "./peer.ts";
import { PROTOCOL_VERSION } from "./protocol.ts";

/** A link to `box`, and the times of its dials. */
function linkTo(
  dial: (clock: Clock) => Promise<Connection>,
  onSessionList: (link: Link) => void = () => {},
) {
  const clock = new FakeClock(), dials: number[] = [];
  const link = new Link(parseHost("box"), {
    clock,
    onSessionList,
    hasPanes: () => true,
    dial: () => (dials.push(clock.now()), dial(clock)),
  });
  link.start(0);
  return { link, clock, dials, waits: () => dials.slice(1).map((at, i) => at - dials[i]) };
}

function failing(code: string) {
  return linkTo(() => Promise.reject(new MuxError("no", { code })));
}

Deno.test("a link that has been closed never dials again", async () => {
  const { link, clock, dials } = failing("lost");
  await link.close();
  await rejects(link.open({}), /closed/);
  await clock.pass(60_000);
  same(dials, []);
});

Deno.test("redials back off, further after a refused login, and stop after a decline", async () => {
  const waitsAfter = async (code: string, ms: number) => {
    const { clock, waits } = failing(code);
    await clock.pass(ms);
    return waits();
  };
  same(await waitsAfter("lost", 30_000), [100, 200, 400, 800, 1600, 3200, 6400, 8000, 8000]);
  same(await waitsAfter("refused", 300_000), [10_000, 20_000, 40_000, 80_000, 120_000]);
  same(await waitsAfter("declined", 300_000), []);
});

Deno.test("a host that breaks the connection right after each answer is redialled ever more slowly", async () => {
  await using daemon = new MemoryDaemon(new FakeClock());
  const { clock, waits } = linkTo(() => daemon.connect(), (link) => link.connection?.close());
  await clock.pass(1000);
  same(waits(), [100, 200, 400]);
});

Deno.test("a daemon that falls silent is asked, and then given up after 8 s", async () => {
  const { link, clock } = linkTo(async (clock) => {
    const [near, far] = streamPair(), peer = new Peer(far, clock);
    peer.sendRaw(PREAMBLE);
    sendHello(peer, { protocol: PROTOCOL_VERSION, version: "" }, newId(), "mute");
    return await Connection.open(near, false, new AbortController().signal, { clock });
  });
  await clock.pass(7999);
  equal(link.status.kind, "connecting");
  await clock.pass(1);
  same(link.status, { kind: "silent", reason: "no answer for 8 s", code: "lost" });
});
