/**
 * Records this version's wire conversation and hand-over, for every later version's tests to open.
 * Run it once for each release, after a build, and copy a set of state files beside the result.
 *
 *     deno run -A tests/compatibility/record.ts
 */

import { readHandover, writeHandover } from "../../daemon/upgrade/handover.ts";
import { VERSION } from "../../system/program.ts";
import { ByteReader, concatBytes } from "../../term/bytes.ts";
import { Connection } from "../../wire/connection.ts";
import { FrameReader } from "../../wire/frames.ts";
import { Desk } from "../support/desk.ts";
import { script } from "../support/remote.ts";
import { converse, type RecordedFrame } from "./conversation.ts";

const folder = `${import.meta.dirname}/${VERSION}`;
await using desk = new Desk();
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

await converse(connection, async () => {
  // An upgrade that is refused has still been shown the whole hand-over.
  await desk.run(["d", "upgrade", script(desk, `cat > ${desk.home}/handover`)]);
});
connection.close();

const taken = new ByteReader(Deno.readFileSync(`${desk.home}/handover`));
const handover = readHandover(taken, {});
// Nothing of this machine's belongs in the recording.
const anonymous = {
  ...handover,
  socket: "/tmp/mux-1000/default.sock",
  locks: { "/tmp/mux-1000/default.sock.lock": Object.values(handover.locks)[0] },
  agent: { ...handover.agent, sources: [] },
};
Deno.mkdirSync(folder, { recursive: true });
Deno.writeFileSync(
  `${folder}/handover`,
  concatBytes([...writeHandover(anonymous, () => 0)]),
);
Deno.writeTextFileSync(
  `${folder}/wire.jsonl`,
  frames.map((frame) => `${JSON.stringify(frame)}\n`).join(""),
);
