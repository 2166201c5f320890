/** How commands print results and failures. */

import { delay } from "../system/clock.ts";
import { messageOf, MuxError } from "../system/errors.ts";
import { libc } from "../system/libc.ts";
import { C } from "../system/platform.ts";
import { toBytes } from "../term/bytes.ts";
import { printable } from "../term/screen/unicode.ts";
import { currentCall, type ToolCall } from "./tool_call.ts";

/** The status of a process that SIGPIPE ended. */
const BROKEN_PIPE = 141;

/** Returns if `error` only means that stdout is full. */
function checkWriteError(error: unknown): void {
  if (error instanceof Deno.errors.BrokenPipe) Deno.exit(BROKEN_PIPE);
  if (!(error instanceof Deno.errors.WouldBlock)) throw error;
}

/** Writes to stdout. When the reader has gone, as `head` does, the command ends quietly. */
export function writeOut(bytes: Uint8Array): void {
  const call = currentCall();
  if (call) return call.write(bytes);
  for (let at = 0; at < bytes.length;) {
    try {
      at += Deno.stdout.writeSync(bytes.subarray(at));
    } catch (error) {
      checkWriteError(error);
      libc.poll(Int32Array.of(1, C.POLLOUT), 1, -1);
    }
  }
}

let lastWrite: Promise<void> = Promise.resolve();

/** As {@link writeOut}, after all earlier calls, but a reader that pauses does not stop the process. */
export function streamOut(bytes: Uint8Array = new Uint8Array(0)): Promise<void> {
  return streamFor(currentCall(), bytes);
}

/** {@link streamOut} for text, which goes to the present caller whoever passes it. */
export function textStream(): (text: string) => Promise<void> {
  const call = currentCall();
  return (text) => streamFor(call, toBytes(text));
}

function streamFor(call: ToolCall | undefined, bytes: Uint8Array): Promise<void> {
  if (call) return Promise.resolve(call.write(bytes));
  const copy = bytes.slice();
  return lastWrite = lastWrite.then(async () => {
    for (let at = 0; at < copy.length;) {
      at += await Deno.stdout.write(copy.subarray(at)).catch(async (error) => {
        checkWriteError(error);
        return await delay(1), 0;
      });
    }
  });
}

/** Prints each of `lines`. */
export function print(lines: readonly string[]): void {
  writeOut(toBytes(lines.map((line) => `${line}\n`).join("")));
}

/** Prints `value` as JSON or, for people, `lines`. */
export function printResult(json: boolean | undefined, value: unknown, lines: string[] = []): void {
  print(json ? [JSON.stringify(value)] : lines);
}

/** `rows` with their columns lined up. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, i) => Math.max(...rows.map((row) => row[i].length)));
  return rows.map((row) => row.map((cell, i) => cell.padEnd(widths[i])).join("  ").trimEnd());
}

/** Says what went wrong, then what to do. */
export function reportFailure(error: unknown): void {
  const expected = error instanceof MuxError ? error : undefined;
  const lines = [`mux: ${messageOf(error)}`, ...expected?.hint ? [expected.hint] : []];
  console.error("%s", lines.map(printable).join("\n"));
}
