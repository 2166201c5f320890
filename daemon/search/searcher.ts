/** Runs searches one at a time on a thread that exists only while they are wanted. */

import { delay, within } from "../../system/clock.ts";
import { messageOf, MuxError } from "../../system/errors.ts";
import { restoreUnpacked } from "../../system/unpacked.ts";
import type { Transcript } from "../../term/history/transcript.ts";
import type { Result } from "../../wire/protocol.ts";
import { checkHeadroom } from "../headroom.ts";
import type { Message, Query } from "./worker.ts";

const PATIENCE_MS = 20_000;
/** The thread and its copy of the text are let go after this long unused. */
const IDLE_MS = 20_000;
export const MAX_PATTERN_LENGTH = 1000;
export const MAX_WAITING_SEARCHES = 32;
/** Blocks copied between turns of the event loop: about a millisecond's worth. */
const BLOCKS_PER_TURN = 16;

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

/** The daemon's searches. */
export class Searcher {
  #worker: Worker | undefined;
  #indexed: Transcript | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #waiting = 0;
  #idle: ReturnType<typeof setTimeout> | undefined;

  run<Q extends Query>(transcript: Transcript, query: Q): Promise<Result<Q["kind"]>> {
    if (this.#waiting >= MAX_WAITING_SEARCHES) throw new MuxError("too many searches at once");
    this.#waiting++;
    const result = this.#queue.then(() => this.#ask(transcript, query));
    this.#queue = result.catch(() => this.#stop()).then(() => {
      this.#waiting--;
      this.#idle = setTimeout(() => this.#stop(), IDLE_MS);
    });
    return result as Promise<Result<Q["kind"]>>;
  }

  async #ask(transcript: Transcript, query: Query): Promise<unknown> {
    clearTimeout(this.#idle);
    if (!this.#worker) {
      await restoreUnpacked();
      checkHeadroom("search");
      // The program's own entry point knows a worker when it runs in one.
      this.#worker = new Worker(Deno.mainModule, { type: "module" });
      await this.#answer("the search did not start");
    }
    if (this.#indexed !== transcript) {
      for (const [i, block] of transcript.blocks.entries()) {
        this.#post({ kind: "block", block });
        if (i % BLOCKS_PER_TURN === BLOCKS_PER_TURN - 1) await delay(0);
      }
      this.#post({ kind: "index" });
      await this.#answer("the history is too large to search");
      this.#indexed = transcript;
    }
    this.#post(query);
    const answer = await this.#answer("the search did not answer");
    if (answer) return answer;
    throw new MuxError("the regular expression ran for too long, and was stopped");
  }

  #post(message: Message): void {
    this.#worker!.postMessage(message);
  }

  #answer(late: string): Promise<unknown> {
    const worker = this.#worker!;
    const answer = new Promise((resolve, reject) => {
      worker.onmessage = (event) => resolve(event.data);
      worker.onerror = (event) => {
        event.preventDefault();
        reject(new MuxError(`the search failed: ${event.message}`));
      };
    });
    return within(PATIENCE_MS, answer, () => new MuxError(late));
  }

  #stop(): void {
    this.#worker?.terminate();
    this.#worker = this.#indexed = undefined;
  }
}
