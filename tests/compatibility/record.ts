/**
 * Records this version's wire conversation, hand-over and saved session, for every later version's tests to open.
 * Run it once for each release, after a build, and copy a set of state files beside the result.
 *
 *     deno run -A tests/compatibility/record.ts
 */

import { cpSync, existsSync } from "node:fs";
import { readHandover, writeHandover } from "../../daemon/upgrade/handover.ts";
import { nameOf, namesIn } from "../../system/paths.ts";
import { VERSION } from "../../system/program.ts";
import { ByteReader, ByteWriter, concatBytes } from "../../term/bytes.ts";
import { Connection } from "../../wire/connection.ts";
import { FrameReader } from "../../wire/frames.ts";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { script } from "../support/remote.ts";
import { converse, type RecordedFrame } from "./conversation.ts";
import { blocksIn, savedIn } from "./stored.ts";

const folder = `${import.meta.dirname}/${VERSION}`;
await using desk = new Desk();
desk.write(desk.configPath, 'restore = "history"');
await desk.mux("d", "start");

const frames: RecordedFrame[] = [];
const tap = (from: RecordedFrame["from"]): FrameReader =>
  new FrameReader(
    (type, channel, body) => frames.push({ from, type, channel, body: body.toBase64() }),
    from === "daemon",
  );
const sent = tap("client"), received = tap("daemon");
const socket = await Deno.connect({ transport: "unix", path: desk.socket });
const connection = await Connection.open(
  {
    async read(buffer) {
      const count = await socket.read(buffer);
      received.push(buffer.subarray(0, count ?? 0));
      return count;
    },
    write: (bytes) => (sent.push(bytes), socket.write(bytes)),
    close: () => socket.close(),
  },
  false,
  new AbortController().signal,
);

await converse(connection);
connection.close();

// The same again, until the daemon becomes a program that only writes down what it is handed.
const again = await desk.connect(), whole = `${desk.home}/whole`, records = `${desk.home}/records`;
const argv = ["/bin/sh", "-c", `cat >${records}; cat /dev/stdin >${whole}~; mv ${whole}~ ${whole}`];
const proof = JSON.stringify({ instance: again.hello.instance, sessions: 1, argv, env: {} });
await converse(again, async () => {
  await until(() => savedIn(desk).some((path) => namesIn(path).includes("screen")), "a save");
  cpSync(savedIn(desk)[0], `${folder}/saved/${nameOf(savedIn(desk)[0])}`, { recursive: true });
  await again.request("notebook", { changes: [["buffer first", "some text"]] });
  await desk.mux("a", "new", "over", "--cwd", "/", "--", "seq 100; exec cat");
  await desk.mux("a", "wait", "over", "--text", "100");
  await desk.mux("a", "end", "over");
  await until(async () => !(await desk.names()).includes("over"), "the end");
  await desk.run(["d", "upgrade", script(desk, `cat >/dev/null; echo '${proof}'`)]);
}).catch(() => {});
await until(() => existsSync(whole), "the hand-over");

const handover = readHandover(new ByteReader(Deno.readFileSync(records)), {
  blockAt: blocksIn(whole),
});
const spool = new ByteWriter();
// Nothing of this machine's belongs in the recording.
const anonymous = {
  ...handover,
  socket: "/tmp/mux-1000/default.sock",
  locks: { "/tmp/mux-1000/default.sock.lock": Object.values(handover.locks)[0] },
  agent: { ...handover.agent, sources: [] },
  clients: handover.clients.map((client) => ({ ...client, pending: [] })),
  sessions: handover.sessions.map((session) => ({ ...session, home: "/home/me" })),
};
Deno.mkdirSync(folder, { recursive: true });
Deno.writeFileSync(
  `${folder}/handover`,
  concatBytes([...writeHandover(anonymous, (block) => {
    const place = spool.length;
    for (const part of block.parts) spool.raw(part);
    return place;
  })]),
);
Deno.writeFileSync(`${folder}/spool`, spool.view());
Deno.writeTextFileSync(
  `${folder}/wire.jsonl`,
  frames.map((frame) => `${JSON.stringify(frame)}\n`).join(""),
);
