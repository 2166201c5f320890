/**
 * The files of a record. `facts` is JSON. `screen` and the numbered files of history are runs of
 * frames, each with its length and a digest, so that damage costs only the frames that it touches.
 */

import * as v from "valibot";
import { MuxError } from "../../system/errors.ts";
import { ByteReader, ByteWriter } from "../../term/bytes.ts";
import { type Block, writeBlock } from "../../term/history/block.ts";
import { ImageStoreFields } from "../../term/images/schema.ts";
import { Count } from "../../term/numbers.ts";
import { MAX_SIZE, type Point, type Size } from "../../term/screen/cell.ts";
import { decodeBody } from "../../wire/protocol.ts";

/** A new optional field needs no new version. */
const RECORD_VERSION = 1;

const DIGEST_BYTES = 8;
export const FRAME_OVERHEAD: number = 4 + DIGEST_BYTES;

const Extent = v.object({
  cols: v.pipe(Count, v.minValue(1), v.maxValue(MAX_SIZE.cols)),
  rows: v.pipe(Count, v.minValue(1), v.maxValue(MAX_SIZE.rows)),
});

export const Facts = v.object({
  size: Extent,
  cwd: v.optional(v.string()),
  /** What it was started with, in place of a shell. */
  launch: v.optional(v.pipe(v.array(v.string()), v.minLength(1))),
  /** The command that was in front, as it was typed. */
  command: v.optional(v.string()),
  resume: v.optional(v.string()),
  /** Set if its program has exited. */
  status: v.optional(v.pipe(Count, v.maxValue(255))),
});
export type Facts = v.InferOutput<typeof Facts>;

/** Where a block is: its file, and its frame's offset in that. */
export type BlockAddress = [file: string, offset: number];

/** The first frame of `screen`. The second has the screen's rows, and any others the newest history. */
const Index = v.object({
  size: Extent,
  cursor: v.object({ x: Count, y: Count }),
  places: v.array(v.tuple([v.pipe(v.string(), v.regex(/^\d+$/)), Count])),
});
export type Index = v.InferOutput<typeof Index>;

/** A session's history and main screen. */
export interface Output {
  size: Size;
  cursor: Point;
  /** The screen's rows, packed. */
  screen: Uint8Array;
  history: Block[];
  /** It differs whenever the history has been erased. */
  clears?: number;
  images?: SavedImages;
}

/** Images by their serial, and where they show. */
export interface SavedImages {
  fields: ImageStoreFields;
  parts: Uint8Array[];
}

export function formatFacts(facts: Facts): string {
  return `${JSON.stringify({ version: RECORD_VERSION, ...facts })}\n`;
}

/** Throws if it is damaged, or with the code `newer`. */
export function parseFacts(text: string): Facts {
  const document: unknown = JSON.parse(text);
  const { version } = v.parse(v.object({ version: Count }), document);
  if (version <= RECORD_VERSION) return v.parse(Facts, document);
  throw new MuxError(`it is from a newer mux (version ${version})`, { code: "newer" });
}

export function parseIndex(frame: Uint8Array): Index {
  return decodeBody(Index, frame);
}

async function digestOf(payload: Uint8Array): Promise<Uint8Array> {
  const digest = await crypto.subtle.digest("SHA-1", payload as Uint8Array<ArrayBuffer>);
  return new Uint8Array(digest, 0, DIGEST_BYTES);
}

export function bytesOfBlock(block: Block): Uint8Array {
  const out = new ByteWriter(block.weight + 32);
  writeBlock(block, out);
  return out.view();
}

export async function frame(payloads: readonly Uint8Array[]): Promise<Uint8Array> {
  const out = new ByteWriter(
    payloads.reduce((sum, { length }) => sum + length + FRAME_OVERHEAD, 1),
  );
  for (const payload of payloads) {
    out.i32(payload.length);
    out.raw(await digestOf(payload));
    out.raw(payload);
  }
  return out.view();
}

/** Where each frame of `bytes` starts, as far as their lengths can be followed. */
export function offsetsIn(bytes: Uint8Array): number[] {
  const offsets: number[] = [];
  for (let at = 0; at < bytes.length;) {
    offsets.push(at);
    const length = at + 4 > bytes.length ? -1 : new ByteReader(bytes, at).i32();
    // No frame is empty, and a run of zeros must not read as many.
    at = length <= 0 ? Infinity : at + FRAME_OVERHEAD + length;
  }
  return offsets;
}

/** What the frame at `offset` holds. Throws if it is damaged. */
export async function unframe(bytes: Uint8Array, offset: number): Promise<Uint8Array> {
  const from = new ByteReader(bytes, offset), length = from.i32();
  const digest = from.raw(DIGEST_BYTES), payload = from.raw(length);
  if ((await digestOf(payload)).toHex() !== digest.toHex()) throw new RangeError("a bad digest");
  return payload;
}
