/** `mux a run`. */

import { delay } from "../../system/clock.ts";
import { codeOf } from "../../system/errors.ts";
import { concatBytes, toText } from "../../term/bytes.ts";
import type { Attachment } from "../../wire/attachment.ts";
import { printResult, streamOut } from "../report.ts";
import { RunOutput } from "./run_output.ts";
import { endOf, type VerbOptions, withSession } from "./target.ts";
import { withTimeout } from "./timeout.ts";

/** With no `--timeout`, how long a program in front of the shell is given to finish. */
const BUSY_PATIENCE_MS = 5000;

async function start(
  attachment: Attachment,
  words: string[],
  token: string,
  patienceMs: number,
): Promise<void> {
  for (const deadline = performance.now() + patienceMs;; await delay(50)) {
    try {
      return void await attachment.connection.request("run", {
        attachment: attachment.channel,
        words,
        token,
      });
    } catch (error) {
      if (codeOf(error) !== "busy" || performance.now() > deadline) throw error;
    }
  }
}

/** Runs `words` in the session's shell, prints the output and returns the status. */
export async function run(
  name: string,
  words: string[],
  options: VerbOptions & { timeout?: string },
): Promise<number> {
  const token = crypto.getRandomValues(new Uint8Array(8)).toHex();
  const kept: Uint8Array[] = [];
  const cutter = new RunOutput(token, options.json ? (bytes) => kept.push(bytes) : streamOut);
  const finished = Promise.withResolvers<number>(), end = endOf();
  const output = (bytes: Uint8Array): Promise<void> => {
    cutter.take(bytes);
    if (cutter.status !== undefined) finished.resolve(cutter.status);
    return streamOut();
  };
  const status = await withTimeout(
    options.timeout,
    () =>
      withSession(name, options, { wants: "raw", output, ...end.events }, async (attachment) => {
        await start(
          attachment,
          words,
          token,
          options.timeout === undefined ? BUSY_PATIENCE_MS : Infinity,
        );
        return Promise.race([finished.promise, end.status.finally(() => cutter.flush())]);
      }),
  ).finally(streamOut);
  printResult(options.json, { name, status, output: toText(concatBytes(kept)) });
  return status;
}
