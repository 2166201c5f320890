/** Failures that are the user's to read: what went wrong, what to do, and the exit status. */

export const FAILED = 1;
/** Bad usage or a bad state file. */
export const BAD_INPUT = 2;
export const TIMED_OUT = 124;

/** Details of a {@link MuxError}. */
export interface MuxErrorOptions {
  /** What to do about it. */
  hint?: string;
  status?: number;
  /** A word for code to branch on; it crosses the wire. */
  code?: string;
}

/** An expected failure. */
export class MuxError extends Error {
  readonly hint: string | undefined;
  readonly status: number;
  readonly code: string;

  constructor(message: string, { hint, status = FAILED, code = "failed" }: MuxErrorOptions = {}) {
    super(message);
    this.hint = hint;
    this.status = status;
    this.code = code;
  }
}

/** The message of anything thrown, without the runtime's error numbers. */
export function messageOf(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).replace(/ \(os error \d+\)/, "");
}

/** The code of a {@link MuxError}; `failed` for anything else. */
export function codeOf(error: unknown): string {
  return error instanceof MuxError ? error.code : "failed";
}
