/** `mux a run`. */

import { delay } from "../../system/clock.ts";
import { codeOf } from "../../system/errors.ts";
import { concatBytes, toBytes, toText } from "../../term/bytes.ts";
import { PlainLines } from "../../term/parsing/plain_lines.ts";
import type { Attachment } from "../../wire/attachment.ts";
import { printResult, streamOut } from "../report.ts";
import { currentCall } from "../tool_call.ts";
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

/** Runs `words` in the session's shell, and returns the status. `take` gets the output, and may hold the rest back. */
export function runIn(
  name: string,
  words: string[],
  options: VerbOptions & { timeout?: string },
  take: (bytes: Uint8Array) => Promise<void> | void,
): Promise<number> {
  const token = crypto.getRandomValues(new Uint8Array(8)).toHex();
  let taken: Promise<void> | void;
  const cutter = new RunOutput(token, (bytes) => taken = take(bytes));
  const finished = Promise.withResolvers<number>(), end = endOf();
  const output = (bytes: Uint8Array): Promise<void> | void => {
    cutter.take(bytes);
    if (cutter.status !== undefined) finished.resolve(cutter.status);
    return taken;
  };
  return withSession(name, options, { wants: "raw", output, ...end.events }, async (attachment) => {
    await start(
      attachment,
      words,
      token,
      options.timeout === undefined ? BUSY_PATIENCE_MS : Infinity,
    );
    return Promise.race([finished.promise, end.status.finally(() => cutter.flush())]);
  });
}

/** Prints the output, and returns the status. */
export async function run(
  name: string,
  words: string[],
  options: VerbOptions & { timeout?: string; plain?: boolean },
): Promise<number> {
  const kept: Uint8Array[] = [],
    lines = options.plain ? new PlainLines() : undefined,
    call = currentCall();
  const put = (bytes: Uint8Array): Promise<void> | void =>
    call ? call.write(bytes) : options.json ? void kept.push(bytes) : streamOut(bytes);
  const status = await withTimeout(
    options.timeout,
    () => runIn(name, words, options, (bytes) => put(lines ? toBytes(lines.take(bytes)) : bytes)),
  )
    .finally(() => put(toBytes(lines?.open ?? "")));
  if (!call) printResult(options.json, { name, status, output: toText(concatBytes(kept)) });
  return status;
}
