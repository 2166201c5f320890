/**
 * The file that a hand-over is written to. Histories go into it beforehand, in turns, and the new
 * program reads them afterwards, in turns, so that the pause does not grow with them.
 */

import { fcntl, systemError } from "../../system/libc.ts";
import { C } from "../../system/platform.ts";
import { Block, type BlockShape, weightOf } from "../../term/history/block.ts";
import { checkSocketPath } from "../../wire/transports/socket.ts";
import { writeWhole } from "../os/descriptor_io.ts";
import { cString, libc } from "../os/libc.ts";
import { blocksOf, type Handover, writeHandover } from "./handover.ts";

const STDIN = 0;
const FAILURE = "cannot write the hand-over";

/** The file is its owner's alone, and has lost its name before anything is written to it. */
export class Spool {
  readonly fd: number;
  readonly #places = new WeakMap<Block, number>();
  #length = 0;

  constructor(socket: string) {
    checkSocketPath(socket);
    const name = cString(`${socket}.XXXXXX`);
    this.fd = libc.mkstemp(name);
    if (this.fd < 0) throw systemError(FAILURE);
    fcntl(this.fd, C.F_SETFD, C.FD_CLOEXEC);
    libc.unlink(name);
  }

  /** Where `block` is. It is written once, however many hold it. */
  put(block: Block): number {
    return this.#places.getOrInsertComputed(block, () => this.#append(block.parts));
  }

  /** Writes the blocks of `handover`, a step for each. */
  *fill(handover: Handover): Generator<void> {
    const kept = handover.inMemory.map(({ output }) => output?.history ?? []);
    for (const block of [...handover.sessions.flatMap(blocksOf), ...kept].flat()) {
      yield void this.put(block);
    }
  }

  /** Ends the file with the records of `handover`, and leaves it positioned at them. */
  finish(handover: Handover): void {
    const records = [...writeHandover(handover, (block) => this.put(block))];
    libc.lseek(this.fd, BigInt(this.#append(records)), C.SEEK_SET);
  }

  [Symbol.dispose](): void {
    libc.close(this.fd);
  }

  #append(parts: readonly Uint8Array[]): number {
    const start = this.#length;
    for (const part of parts) {
      writeWhole(this.fd, part, FAILURE);
      this.#length += part.length;
    }
    return start;
  }
}

/** The spool on stdin, for the program that it was written for. */
export class SpoolReader {
  readonly #fd = libc.dup(STDIN);
  readonly #blocks = new Map<number, Block>();

  constructor() {
    fcntl(this.#fd, C.F_SETFD, C.FD_CLOEXEC);
  }

  /** The block at `place`, which is read when it is first wanted. */
  get(shape: BlockShape, place: number): Block {
    const read = (): Uint8Array => {
      const bytes = new Uint8Array(weightOf(shape));
      const count = libc.pread(this.#fd, bytes, BigInt(bytes.length), BigInt(place));
      if (count < bytes.length) throw new RangeError("the hand-over ends too soon");
      return bytes;
    };
    return this.#blocks.getOrInsertComputed(place, () => new Block(shape, read));
  }

  /** Reads every block, a step for each, and closes the file. */
  *drain(): Generator<unknown> {
    for (const block of this.#blocks.values()) yield block.content;
    this.#blocks.clear();
    libc.close(this.#fd);
  }
}
