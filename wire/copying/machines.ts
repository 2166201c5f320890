/** One end of a copy: this machine's files, or a host's through whichever connection it has now. */

import * as v from "valibot";
import { delay } from "../../system/clock.ts";
import { codeOf, messageOf, MuxError } from "../../system/errors.ts";
import { ByteWriter, toText } from "../../term/bytes.ts";
import type { Connection } from "../connection.ts";
import { FileEntry, type Job } from "../pipes/jobs.ts";
import type { Chunks } from "../pipes/pipes.ts";
import { work } from "../pipes/work.ts";

/** How long a copy waits for a host to come back. */
const REDIAL_PATIENCE_MS = 120_000;
/** Of one folder's list. */
const MAX_LIST_BYTES = 128 * 1024 * 1024;

export interface Machine {
  /** Tells it from others. Empty for this one. */
  readonly line: string;
  run(job: Job, input: Chunks, signal: AbortSignal): AsyncIterable<Uint8Array>;
}

export interface CopyEnd {
  machine: Machine;
  path: string;
}

export const HERE: Machine = { line: "", run: work };

/** `reach` gives the host's connection, and dials if there is none. */
export function machineAt(line: string, reach: () => Promise<Connection>): Machine {
  return {
    line,
    async *run(job, input, signal): AsyncGenerator<Uint8Array> {
      const connection = await reach().catch((error) => {
        throw codeOf(error) === "failed" ? new MuxError(messageOf(error), { code: "lost" }) : error;
      });
      yield* connection.pipe(job, input, signal);
    },
  };
}

/** Does `job`, and returns the entries that it gives. */
export async function entriesFrom(
  machine: Machine,
  job: Job,
  signal: AbortSignal,
  input: Chunks = [],
): Promise<FileEntry[]> {
  const out = new ByteWriter();
  for await (const chunk of machine.run(job, input, signal)) {
    out.raw(chunk);
    if (out.length > MAX_LIST_BYTES) {
      throw new MuxError("its list is longer than the limit of 128 MB");
    }
  }
  return toText(out.view()).split("\n").slice(0, -1).map((line) =>
    v.parse(FileEntry, JSON.parse(line))
  );
}

/** Does `attempt` again after each loss of a link, until it has made no `progress` for too long. */
export async function persist<T>(
  signal: AbortSignal,
  attempt: () => Promise<T>,
  progress: () => number = () => 0,
): Promise<T> {
  for (let deadline = 0, reached = -1;; await delay(500, signal)) {
    signal.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      if (reached !== (reached = progress())) deadline = performance.now() + REDIAL_PATIENCE_MS;
      if (codeOf(error) !== "lost" || performance.now() > deadline) throw error;
    }
  }
}
