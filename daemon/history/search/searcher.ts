/** Runs searches in a process that exists only while they are wanted. They take turns, part by part. */

import { Timer, within } from "../../../system/clock.ts";
import { messageOf, MuxError } from "../../../system/errors.ts";
import { log } from "../../../system/log.ts";
import { invocation } from "../../../system/program.ts";
import { restoreUnpacked } from "../../../system/unpacked.ts";
import { ByteWriter, concatBytes, toText } from "../../../term/bytes.ts";
import { writeBlock } from "../../../term/history/block.ts";
import type { Transcript } from "../../../term/history/transcript.ts";
import { encodeBody } from "../../../wire/protocol.ts";
import { checkHeadroom } from "../../os/headroom.ts";
import type { Heading } from "./helper.ts";
import type { Query } from "./index.ts";
import type { Ask } from "./queries.ts";

const PATIENCE_MS = 20_000;
/** The process is let go after this long unused. */
const IDLE_MS = 20_000;
export const MAX_PATTERN_LENGTH = 1000;
export const MAX_WAITING_SEARCHES = 32;

/** The expression, or an error that says what is wrong with it. */
export function compilePattern(source: string, ignoreCase: boolean): RegExp {
  try {
    if (source.length > MAX_PATTERN_LENGTH) {
      throw new Error(`a pattern is at most ${MAX_PATTERN_LENGTH} characters`);
    }
    return new RegExp(source, ignoreCase ? "gi" : "g");
  } catch (error) {
    throw new MuxError(messageOf(error), { code: "bad pattern" });
  }
}

class Helper {
  readonly #child: Deno.ChildProcess;
  readonly #input: WritableStreamDefaultWriter<Uint8Array>;
  readonly #output: ReadableStreamDefaultReader<Uint8Array>;
  readonly #query = new ByteWriter();

  constructor() {
    const { argv: [program, ...args], env } = invocation(["d", "search"]);
    const options = { args, env, stdin: "piped", stdout: "piped", stderr: "null" } as const;
    this.#child = new Deno.Command(program, options).spawn();
    this.#input = this.#child.stdin.getWriter();
    this.#output = this.#child.stdout.getReader();
  }

  async ask(
    { blocks, cols }: Transcript,
    { source, flags }: RegExp,
    query: Query,
  ): Promise<unknown> {
    const out = this.#query, parts: Uint8Array[] = [];
    out.length = 0;
    out.block(
      encodeBody({ source, flags, cols, blocks: blocks.length, query } satisfies Heading),
    );
    for (const block of blocks) writeBlock(block, out);
    await this.#input.write(out.view()).catch(() => {});
    while (parts.at(-1)?.at(-1) !== 0x0a) {
      const { value } = await this.#output.read();
      if (!value) throw await this.#failure();
      parts.push(value);
    }
    return JSON.parse(toText(concatBytes(parts)));
  }

  async stop(): Promise<void> {
    try {
      this.#child.kill("SIGKILL");
    } catch { /* It has gone already. */ }
    await Promise.allSettled([this.#input.abort(), this.#output.cancel(), this.#child.status]);
  }

  async #failure(): Promise<Error> {
    const { signal } = await this.#child.status;
    return signal === "SIGALRM"
      ? new MuxError("the regular expression ran for too long, and was stopped")
      : new Error("its process died, perhaps for want of memory or of threads");
  }
}

/** The daemon's searches. */
export class Searcher {
  #helper: Helper | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #running = 0;
  readonly #idle = new Timer(() => this.stop());

  /** Runs `search`, which stops as soon as `signal` aborts. */
  async run<T>(signal: AbortSignal, search: (ask: Ask) => Promise<T>): Promise<T> {
    if (this.#running >= MAX_WAITING_SEARCHES) throw new MuxError("too many searches at once");
    this.#running++;
    this.#idle.clear();
    const ask = (...query: Parameters<Helper["ask"]>): Promise<unknown> => {
      const answered = this.#queue.then(() => this.#ask(signal, query));
      this.#queue = answered.catch(() => {});
      return answered;
    };
    try {
      return await search(ask as Ask);
    } finally {
      if (--this.#running === 0) this.#idle.set(IDLE_MS);
    }
  }

  /** Ends the process, unless a search needs it. */
  async rest(): Promise<void> {
    if (this.#running === 0) await this.stop();
  }

  async stop(): Promise<void> {
    const helper = this.#helper;
    this.#helper = undefined;
    await helper?.stop();
  }

  async #ask(signal: AbortSignal, query: Parameters<Helper["ask"]>): Promise<unknown> {
    if (!this.#helper) await restoreUnpacked();
    signal.throwIfAborted();
    const abandon = (): void => void this.stop();
    signal.addEventListener("abort", abandon);
    try {
      if (!this.#helper) checkHeadroom("search");
      const answered = (this.#helper ??= new Helper()).ask(...query);
      return await within(PATIENCE_MS, answered, () => new Error("it did not answer"));
    } catch (error) {
      await this.stop();
      signal.throwIfAborted();
      if (error instanceof MuxError) throw error;
      log(`a search failed: ${messageOf(error)}`);
      throw new MuxError(`the search failed: ${messageOf(error)}`);
    } finally {
      signal.removeEventListener("abort", abandon);
    }
  }
}
