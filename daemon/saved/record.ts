/** One session's folder on disk. All that is done to it is done in turn, and off the main thread. */

import { appendDurably, writeDurably } from "../../system/durable_file.ts";
import { codeOf, messageOf, MuxError } from "../../system/errors.ts";
import { hashOf, newId } from "../../system/ids.ts";
import { log } from "../../system/log.ts";
import { statOf } from "../../system/paths.ts";
import { ByteReader, toBytes, toText } from "../../term/bytes.ts";
import { type Block, readBlock } from "../../term/history/block.ts";
import { measureBlocks } from "../../term/history/block_writer.ts";
import { DEFAULT_SIZE, MAX_SIZE } from "../../term/screen/cell.ts";
import { encodeBody } from "../../wire/protocol.ts";
import { changeBetween, type Tail, tailOf, withChange } from "./changes.ts";
import {
  type BlockAddress,
  bytesOfBlock,
  type Facts,
  formatFacts,
  frame,
  FRAME_OVERHEAD,
  type Index,
  offsetsIn,
  type Output,
  parseFacts,
  parseIndex,
  unframe,
} from "./format.ts";
import { ImageFiles, readImages } from "./images.ts";
import { gapBlock } from "./output.ts";

/** A file of history goes only when all of its blocks have, so this is what can be left over. */
const FILE_BYTES = 1024 * 1024;
/** Past this, `screen` is written afresh. */
const MAX_CHANGES_BYTES = 128 * 1024;
/** Far above any that mux writes. */
const MAX_READ_BYTES = 256 * 1024 * 1024;

/** What could be read of a record. */
export interface Contents {
  facts: Facts;
  /** In milliseconds since 1970. */
  savedAt: number;
  output?: Output;
  /** A sentence for each part that could not be read. */
  troubles: string[];
}

/** How much of a record is wanted. */
export type Depth = "facts" | "screen" | "history";

async function readFile(path: string): Promise<Uint8Array> {
  const { isFile, size } = await Deno.stat(path);
  if (!isFile || size > MAX_READ_BYTES) throw new RangeError("it is not a record's file");
  return Deno.readFile(path);
}

/** Named after the `screen` that it follows, so that a crash cannot pair it with another. */
function changesFile(screen: Uint8Array): string {
  return `changes.${
    hashOf(offsetsIn(screen).map((at) => screen.subarray(at, at + FRAME_OVERHEAD).toHex()).join())
  }`;
}

function historyFiles(names: readonly string[]): string[] {
  return names.filter((name) => /^\d+$/.test(name)).sort((a, b) => +a - +b);
}

/** Its folder is named `NAME@UID`, so that a rename is one step and no damage loses the name. */
export class SessionRecord {
  #path: string;
  #queue: Promise<unknown> = Promise.resolve();
  #places = new WeakMap<Block, BlockAddress>();
  /** What the files hold, so that the same is not written again. */
  #written: {
    facts: string;
    /** `basis` is all that a change cannot say. */
    output?: { basis: string; tail: Tail; file: string; length: number };
  } = { facts: "" };
  readonly #images = new ImageFiles();

  constructor(
    readonly set: string,
    public name: string,
    public uid: string = newId(),
  ) {
    this.#path = `${set}/${name}@${uid}`;
  }

  /** Resolves when all that has been asked of it is done. */
  get settled(): Promise<unknown> {
    return this.#queue;
  }

  get savedAt(): number {
    return statOf(this.#path)?.mtime?.getTime() ?? 0;
  }

  rename(name: string, uid: string = this.uid): void {
    [this.name, this.uid] = [name, uid];
    this.#inTurn(async () => {
      const path = `${this.set}/${name}@${uid}`;
      if (statOf(this.#path)) await Deno.rename(this.#path, path);
      this.#path = path;
    }).catch((error) => log(`the record of ${name} keeps its old name`, error));
  }

  remove(): Promise<void> {
    this.#written = { facts: "" };
    return this.#inTurn(() => Deno.remove(this.#path, { recursive: true }).catch(() => {}));
  }

  removeOutput(): Promise<void> {
    return this.#inTurn(() => this.#keepOnly(["facts"]));
  }

  /** Marks it as in use, which puts off its expiry. */
  touch(): Promise<void> {
    return this.#inTurn(() => Deno.utime(this.#path, new Date(), new Date()).catch(() => {}));
  }

  write(facts: Facts, output: Output | "as it is" | "none"): Promise<void> {
    return this.#inTurn(async () => {
      const text = formatFacts(facts);
      if (!statOf(this.#path)) await this.#begin(text);
      const names = await this.#names();
      if (text !== this.#written.facts || !names.includes("facts")) {
        await writeDurably(`${this.#path}/facts`, toBytes(text));
        this.#written.facts = text;
      }
      if (output === "as it is") return;
      await this.#keepOnly([
        "facts",
        ...output === "none" ? [] : await this.#writeOutput(output, names),
      ]);
    });
  }

  /** Rejects only for a record that is from a newer mux. */
  read(depth: Depth): Promise<Contents> {
    return this.#inTurn(async () => {
      const troubles = new Set<string>();
      const damaged = (file: string): undefined =>
        void troubles.add(`${this.#path}/${file} is damaged`);
      const facts = await readFile(`${this.#path}/facts`).then(toText).then(parseFacts).catch(
        (error) => {
          if (codeOf(error) !== "newer") return damaged("facts");
          throw new MuxError(`cannot read ${this.#path}: ${messageOf(error)}`, { code: "newer" });
        },
      );
      const { savedAt } = this;
      const output = depth === "facts" ? undefined : await this.#readOutput(depth, damaged);
      return {
        facts: facts ?? { size: output?.size ?? DEFAULT_SIZE },
        savedAt,
        output,
        troubles: [...troubles],
      };
    });
  }

  /** The folder gets its name only once it has its facts, or a crash would leave one that reads as damaged. */
  async #begin(facts: string): Promise<void> {
    const draft = `${this.set}/${this.uid}.new`;
    await Deno.mkdir(draft, { recursive: true, mode: 0o700 });
    await writeDurably(`${draft}/facts`, toBytes(facts));
    await Deno.rename(draft, this.#path);
    this.#written.facts = facts;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const outcome = this.#queue.then(work);
    this.#queue = outcome.catch(() => {});
    return outcome;
  }

  async #names(): Promise<string[]> {
    return await Array.fromAsync(Deno.readDir(this.#path), ({ name }) => name).catch(() => []);
  }

  async #keepOnly(wanted: readonly string[]): Promise<void> {
    for (const name of new Set(await this.#names()).difference(new Set(wanted))) {
      await Deno.remove(`${this.#path}/${name}`, { recursive: true });
    }
  }

  /** Each block is written once, but for the newest, which still grows. Returns the files in use. */
  async #writeOutput(output: Output, names: string[]): Promise<string[]> {
    const { history, images } = output;
    const present = new Set(names),
      isStored = (block: Block): boolean => present.has(this.#places.get(block)?.[0] ?? "");
    const sealed = history.slice(0, -1), fresh = sealed.filter((block) => !isStored(block));
    // Never a number that an old place names, even if its file has been deleted.
    let number = Math.max(Date.now(), Number(historyFiles(names).at(-1) ?? 0));
    while (fresh.length > 0) {
      const file = `${++number}`,
        payloads: Uint8Array[] = [],
        places = new Map<Block, BlockAddress>();
      for (let offset = 0; offset < FILE_BYTES && fresh.length > 0;) {
        payloads.push(bytesOfBlock(fresh[0]));
        places.set(fresh.shift()!, [file, offset]);
        offset += FRAME_OVERHEAD + payloads.at(-1)!.length;
      }
      await writeDurably(`${this.#path}/${file}`, await frame(payloads));
      for (const [block, place] of places) this.#places.set(block, place);
    }
    const places = sealed.map((block) => this.#places.get(block)!);
    return [
      ...images ? await this.#images.write(this.#path, images, present) : [],
      "screen",
      await this.#writeTail(output, places, present),
      ...places.map(([file]) => file),
    ];
  }

  /** Appends a change if that will do, and otherwise writes `screen`. Returns the file of changes. */
  async #writeTail(
    output: Output,
    places: BlockAddress[],
    present: ReadonlySet<string>,
  ): Promise<string> {
    const { size, cursor, screen, history, clears } = output, { output: last } = this.#written;
    const basis = `${clears} ${places}`, tail = tailOf(output);
    // After a failure, nothing is known of the files.
    this.#written.output = undefined;
    const isIntact = last?.basis === basis && present.has("screen") &&
      (last.length === 0 || present.has(last.file));
    const change = isIntact ? changeBetween(last.tail, tail) : undefined;
    if (isIntact && last.length + (change?.length ?? 0) < MAX_CHANGES_BYTES) {
      const bytes = await frame(change ? [change] : []);
      if (change) await appendDurably(`${this.#path}/${last.file}`, bytes);
      if (change) await Deno.utime(this.#path, new Date(), new Date());
      this.#written.output = { ...last, tail, length: last.length + bytes.length };
      return last.file;
    }
    const index = encodeBody({ size, cursor, places } satisfies Index);
    const bytes = await frame([index, screen, ...history.slice(-1).map(bytesOfBlock)]),
      file = changesFile(bytes);
    await writeDurably(`${this.#path}/screen`, bytes);
    if (present.has(file)) await Deno.remove(`${this.#path}/${file}`);
    this.#written.output = { basis, tail, file, length: 0 };
    return file;
  }

  async #readOutput(
    depth: Depth,
    damaged: (file: string) => undefined,
  ): Promise<Output | undefined> {
    const names = await this.#names();
    if (!names.includes("screen") && historyFiles(names).length === 0) return undefined;
    let held: { file: string; bytes: Uint8Array } | undefined;
    const bytesOf = async (file: string): Promise<Uint8Array> => {
      if (held?.file === file) return held.bytes;
      return (held = {
        file,
        bytes: await readFile(`${this.#path}/${file}`).catch(() => new Uint8Array(0)),
      }).bytes;
    };
    const load = async <T>(
      [file, offset]: BlockAddress,
      parse: (payload: Uint8Array) => T,
    ): Promise<T | undefined> =>
      await unframe(await bytesOf(file), offset).then(parse).catch(() => damaged(file));
    const placesIn = async (file: string): Promise<BlockAddress[]> =>
      offsetsIn(await bytesOf(file)).map((offset) => [file, offset]);
    const blockAt = (place: BlockAddress): Promise<Block | undefined> =>
      load(place, (payload) => readBlock(new ByteReader(payload)));

    const [first, second, ...newest] = await placesIn("screen"),
      missing: BlockAddress = ["screen", Infinity];
    const changes = changesFile(await bytesOf("screen"));
    const index = await load(first ?? missing, parseIndex);
    const screen = await load(second ?? missing, (payload) => payload.slice());
    const tail: Block[] = [], history: Block[] = [], places = index?.places ?? [];
    let isWhole = Boolean(index && screen);
    for (const place of newest) tail.push(await blockAt(place) ?? (isWhole = false, gapBlock()));
    if (!index) { for (const file of historyFiles(names)) places.push(...await placesIn(file)); }
    for (const place of depth === "history" ? places : []) {
      const block = await blockAt(place);
      if (block) this.#places.set(block, place);
      history.push(block ?? gapBlock());
    }
    const written: Output = {
      size: index?.size ?? { cols: MAX_SIZE.cols, rows: MAX_SIZE.rows },
      cursor: index?.cursor ?? { x: 0, y: 0 },
      screen: screen ?? new Uint8Array(0),
      history: tail,
    };
    const later = isWhole ? await placesIn(changes) : [];
    let now = tailOf(written);
    for (const [i, [, offset]] of later.entries()) {
      const change = await unframe(await bytesOf(changes), offset).catch(() => undefined);
      // The last may have been cut short by a crash.
      if (!change && i < later.length - 1) damaged(changes);
      if (!change) break;
      now = withChange(now, change);
    }
    const { size, cursor, rows, split, width } = now;
    return {
      size,
      cursor,
      screen: rows.slice(split),
      history: [
        ...history,
        ...later.length > 0 ? measureBlocks(rows.slice(0, split), width) : tail,
      ],
      images: depth === "history" ? await readImages(bytesOf) : undefined,
    };
  }
}
