import { deepStrictEqual as same, ok, throws } from "node:assert";
import * as fc from "fast-check";
import { ByteWriter, concatBytes, toBytes } from "../term/bytes.ts";
import { cuts, cutUp, damaged, damages, listOf, property, soupOf } from "../tests/support/fuzz.ts";
import { FrameReader, MAX_FRAME_BYTES, PREAMBLE, writeFrame } from "./frames.ts";

type Frame = [type: number, channel: number, body: Uint8Array];

function write(frames: Frame[]): Uint8Array {
  const out = new ByteWriter();
  for (const frame of frames) writeFrame(out, ...frame);
  return out.view();
}

/** Reads `pieces` into `frames`, wiping each afterwards as a reused buffer would be. */
function read(pieces: Uint8Array[], expectsPreamble = false, frames: Frame[] = []): Frame[] {
  const keep = (...[type, channel, body]: Frame) => frames.push([type, channel, body.slice()]);
  const reader = new FrameReader(keep, expectsPreamble);
  for (const piece of pieces) {
    reader.push(piece);
    piece.fill(0xff);
  }
  return frames;
}

const frames = listOf<Frame>(fc.tuple(fc.nat(255), fc.nat(2 ** 32 - 1), fc.uint8Array()), 6);
const banners = soupOf(["Welcome\r\n", "\0", "\0\x7f", "\0\x7fmux-"], 4).map(toBytes);

property(
  "frames split anywhere arrive whole, after any banner",
  fc.tuple(banners, frames, cuts),
  ([banner, sent, places]) => {
    same(read(cutUp(concatBytes([banner, PREAMBLE, write(sent)]), places), true), sent);
  },
);

property(
  "a damaged stream is refused, or gives only frames that are in it",
  fc.tuple(frames, damages, cuts),
  ([sent, injuries, places]) => {
    const stream = damaged(write(sent), injuries), got: Frame[] = [];
    try {
      read(cutUp(stream, places), false, got);
    } catch (error) {
      ok(error instanceof RangeError, error as Error);
    }
    same(write(got), stream.slice(0, write(got).length));
  },
);

Deno.test("a frame is its type, its length, its channel and its body", () => {
  same([...write([[7, 258, Uint8Array.of(9)]])], [7, 0, 0, 0, 5, 0, 0, 1, 2, 9]);
});

Deno.test("the largest frame passes, and a larger one is refused by its header", () => {
  const sized = (length: number) => write([[1, 0, new Uint8Array(length - 4)]]);
  same(read([sized(MAX_FRAME_BYTES)]).length, 1);
  throws(() => read([sized(MAX_FRAME_BYTES + 1).slice(0, 5)]), /the limit is/);
});

Deno.test("a frame too short for its channel is refused", () => {
  throws(() => read([Uint8Array.of(1, 0, 0, 0, 3)]), /a frame of 3 bytes/);
});

Deno.test("a peer that only ever prints a banner is refused", () => {
  throws(
    () => read(Array.from({ length: 300 }, () => toBytes("y\n".repeat(512))), true),
    /not mux/,
  );
});
