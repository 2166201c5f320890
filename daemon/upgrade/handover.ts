/**
 * What a daemon hands to the executable that takes its place. It is a run of records, each after its
 * length: the format's name, the daemon, each client, each session, then each saved session that is
 * only in memory. Descriptors go by number, since they stay open, and blocks of history by their
 * place in the spool.
 */

import * as v from "valibot";
import { ByteReader, ByteWriter, type PieceSource, toBytes, toText } from "../../term/bytes.ts";
import { type Block, type BlockShape, readShape, writeShape } from "../../term/history/block.ts";
import { measureBlocks } from "../../term/history/block_writer.ts";
import { Transcript } from "../../term/history/transcript.ts";
import { ImageStore } from "../../term/images/image_store.ts";
import { Integer } from "../../term/numbers.ts";
import { readTerminal, writeTerminal } from "../../term/sync/snapshot.ts";
import { Terminal } from "../../term/terminal.ts";
import { decodeBody, encodeBody } from "../../wire/protocol.ts";
import { MemoryRecordFields, type SavedMemoryRecord } from "../saved/handed_over.ts";
import { AgentFields, ClientFields, type SavedClient } from "../server/handed_over.ts";
import { NotebookFields } from "../server/notebook.ts";
import { RegistryFields, type SavedSession, SessionFields } from "../session/handed_over.ts";

/** A new optional field needs no new version. Every later mux has to read this one. */
const FORMAT = "mux-handover 3";

/** Its sessions have no uids, and its clients speak protocol 1. */
const SECOND_FORMAT = "mux-handover 2";
/** It has each block's rows where the block is named, and no unparsed output. */
const FIRST_FORMAT = "mux-handover 1";

const DaemonFields = v.object({
  socket: v.string(),
  listener: Integer,
  /** The descriptor of each lock, by its path. */
  locks: v.record(v.string(), Integer),
  agent: AgentFields,
  quic: v.optional(v.object({
    address: v.object({ name: v.string(), port: Integer }),
    identity: v.object({ certificate: v.string(), key: v.string(), code: v.string() }),
  })),
  registry: RegistryFields,
  notebook: v.optional(NotebookFields),
  counts: v.object({ clients: Integer, sessions: Integer, inMemory: v.optional(Integer, 0) }),
});

export type Handover = Omit<v.InferOutput<typeof DaemonFields>, "counts"> & {
  clients: SavedClient[];
  sessions: SavedSession[];
  inMemory: SavedMemoryRecord[];
};

export interface HandoverReading {
  /** The block at a place in the spool. A trial has none, and keeps no history. */
  blockAt?(shape: BlockShape, place: number): Block;
  /** Told of a session whose screen and history cannot be read, and are replaced by blank ones. */
  onDamage?(session: string, error: unknown): void;
}

/** Its history, then each frozen transcript. */
export function blocksOf({ terminal, views }: SavedSession): (readonly Block[])[] {
  const frozen = views.flatMap(({ transcript }) => transcript ? [transcript.blocks] : []);
  return [terminal.screen.history.wholeBlocks(), ...frozen];
}

/** The descriptors that have to stay open. */
export function descriptorsOf({ listener, locks, agent, clients, sessions }: Handover): number[] {
  const held = [...clients, ...sessions].map(({ fd }) => fd);
  return [listener, agent.listener ?? [], Object.values(locks), held].flat();
}

/** The records of `handover`. `placeOf` puts a block in the spool. */
export function* writeHandover(
  { clients, sessions, inMemory, ...daemon }: Handover,
  placeOf: (block: Block) => number,
): Generator<Uint8Array> {
  const out = new ByteWriter();
  const record = (fill: () => void): Uint8Array => {
    out.length = 4;
    fill();
    new DataView(out.bytes.buffer).setInt32(0, out.length - 4);
    return out.view().slice();
  };
  const writeBlocks = (blocks: readonly Block[]): void => {
    out.i32(blocks.length);
    for (const block of blocks) {
      const place = placeOf(block);
      writeShape(block.shape, out);
      out.i32(place / 2 ** 30 | 0);
      out.i32(place % 2 ** 30);
    }
  };
  const counts = { clients: clients.length, sessions: sessions.length, inMemory: inMemory.length };
  yield record(() => out.raw(toBytes(FORMAT)));
  yield record(() => out.raw(encodeBody({ ...daemon, counts })));
  for (const { unread, unsent, ...fields } of clients) {
    yield record(() => [encodeBody(fields), unread, unsent].forEach((part) => out.block(part)));
  }
  for (const session of sessions) {
    const { input, unparsed, terminal, views, ...fields } = session;
    yield record(() => {
      const described = views.map((view) => ({ ...view, transcript: undefined }));
      const gallery = terminal.imageStore?.save();
      out.block(encodeBody({ ...fields, gallery: gallery?.fields, views: described }));
      out.block(input);
      out.block(unparsed);
      writeTerminal(terminal, out);
      blocksOf(session).forEach(writeBlocks);
      for (const part of gallery?.parts ?? []) out.block(part);
    });
  }
  for (const { output, ...fields } of inMemory) {
    yield record(() => {
      if (!output) return out.block(encodeBody(fields));
      const { size, cursor, screen, history, images } = output, parts = images?.parts ?? [];
      out.block(
        encodeBody({
          ...fields,
          output: { size, cursor, images: images?.fields, imageParts: parts.length },
        }),
      );
      out.block(screen);
      writeBlocks(history);
      for (const part of parts) out.block(part);
    });
  }
}

/** One record, read a piece at a time, since it may hold a whole history. */
class RecordSource implements PieceSource {
  #left: number;

  constructor(readonly source: PieceSource) {
    this.#left = source.i32();
  }

  raw(count: number): Uint8Array {
    if (count < 0 || count > this.#left) throw new RangeError("truncated data");
    this.#left -= count;
    return this.source.raw(count);
  }

  i32(): number {
    return new ByteReader(this.raw(4)).i32();
  }

  block(): Uint8Array {
    return this.raw(this.i32());
  }

  skipRest(): void {
    while (this.#left > 0) this.raw(Math.min(this.#left, 1024 * 1024));
  }
}

function readBlocks(
  from: PieceSource,
  isFirstFormat: boolean,
  { blockAt }: HandoverReading,
): Block[] {
  const blocks: Block[] = [];
  for (let left = from.i32(); left > 0; left--) {
    if (isFirstFormat) {
      const rows = from.block();
      if (blockAt) blocks.push(...measureBlocks(rows));
      // Where each row ends, which measuring has found.
      from.raw(4 * from.i32());
    } else {
      const shape = readShape(from), place = from.i32() * 2 ** 30 + from.i32();
      if (blockAt) blocks.push(blockAt(shape, place));
    }
  }
  return blocks;
}

function readClient(from: PieceSource): SavedClient {
  return {
    ...decodeBody(ClientFields, from.block()),
    unread: from.block().slice(),
    unsent: from.block().slice(),
  };
}

function readSession(
  from: PieceSource,
  isFirstFormat: boolean,
  reading: HandoverReading,
): SavedSession {
  const fields = decodeBody(SessionFields, from.block());
  const input = from.block().slice();
  const unparsed = isFirstFormat ? new Uint8Array(0) : from.block().slice();
  try {
    const terminal = readTerminal(from),
      blocks = (): Block[] => readBlocks(from, isFirstFormat, reading);
    terminal.screen.history.adopt(blocks());
    const views = fields.views.map((view) =>
      view.frozen ? { ...view, transcript: new Transcript(blocks(), view.frozen.size.cols) } : view
    );
    terminal.imageStore = fields.gallery &&
      ImageStore.resume(fields.gallery, () => from.block().slice());
    return { ...fields, input, unparsed, terminal, views };
  } catch (error) {
    if (!reading.onDamage) throw error;
    reading.onDamage(fields.name, error);
    const views = fields.views.map((view) => ({ ...view, frozen: undefined }));
    const size = views.findLast((view) => view.size && !view.passive)?.size;
    return {
      ...fields,
      input,
      unparsed,
      terminal: new Terminal(size ?? { cols: 80, rows: 24 }),
      views,
    };
  }
}

function readMemoryRecord(from: PieceSource, reading: HandoverReading): SavedMemoryRecord {
  const { output, ...fields } = decodeBody(MemoryRecordFields, from.block());
  if (!output) return fields;
  const { size, cursor, images, imageParts } = output;
  const screen = from.block().slice(), history = readBlocks(from, false, reading);
  const parts = Array.from({ length: imageParts }, () => from.block().slice());
  return {
    ...fields,
    output: { size, cursor, screen, history, images: images && { fields: images, parts } },
  };
}

export function readHandover(source: PieceSource, reading: HandoverReading): Handover {
  const format = toText(source.block());
  if (![FORMAT, SECOND_FORMAT, FIRST_FORMAT].includes(format)) {
    throw new RangeError(`it reads ${FORMAT}, not ${format.slice(0, 40)}`);
  }
  const { counts, ...daemon } = decodeBody(DaemonFields, source.block());
  const records = <T>(length: number, read: (from: PieceSource) => T): T[] =>
    Array.from({ length }, () => {
      const record = new RecordSource(source), item = read(record);
      record.skipRest();
      return item;
    });
  return {
    ...daemon,
    clients: records(counts.clients, readClient),
    sessions: records(
      counts.sessions,
      (from) => readSession(from, format === FIRST_FORMAT, reading),
    ),
    inMemory: records(counts.inMemory, (from) => {
      try {
        return [readMemoryRecord(from, reading)];
      } catch (error) {
        if (!reading.onDamage) throw error;
        return reading.onDamage("that has exited", error), [];
      }
    }).flat(),
  };
}
