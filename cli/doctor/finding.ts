/** What a check of `mux doctor` reports. */

import { messageOf, MuxError } from "../../system/errors.ts";

/** A `warning` leaves mux usable; a `problem` does not, and fails the command. */
export type Finding =
  | { status: "ok"; subject: string; message: string }
  | { status: "warning" | "problem"; subject: string; message: string; advice: string };

export function fine(subject: string, message: string): Finding {
  return { status: "ok", subject, message };
}

export function warning(subject: string, message: string, advice: string): Finding {
  return { status: "warning", subject, message, advice };
}

export function problem(subject: string, message: string, advice: string): Finding {
  return { status: "problem", subject, message, advice };
}

/** `error` as a problem, with its own hint or else `advice`. */
export function failed(subject: string, error: unknown, advice: string): Finding {
  return problem(subject, messageOf(error), (error instanceof MuxError && error.hint) || advice);
}
