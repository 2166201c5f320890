/** `--timeout`, and other numbers from the command line. */

import { within } from "../../system/clock.ts";
import { BAD_INPUT, MuxError, TIMED_OUT } from "../../system/errors.ts";

/** What a timer can hold: 24 days. */
const MAX_MS = 2 ** 31 - 1;

/** The milliseconds in `text`, which counts units of `unitMs`. */
export function parseDuration(flag: string, text: string, unitMs: number): number {
  const ms = Number(text) * unitMs;
  if (text.trim() !== "" && ms >= 0 && ms <= MAX_MS) return ms;
  throw new MuxError(`${flag} takes a number, from 0 to ${Math.floor(MAX_MS / unitMs)}`, {
    status: BAD_INPUT,
  });
}

/** Gives `work` the time that `--timeout` allows. */
export function withTimeout<T>(timeout: string | undefined, work: () => Promise<T>): Promise<T> {
  if (timeout === undefined) return work();
  const ms = parseDuration("--timeout", timeout, 1000);
  return within(
    ms,
    work(),
    () => new MuxError(`timed out after ${timeout} s`, { status: TIMED_OUT }),
  );
}
