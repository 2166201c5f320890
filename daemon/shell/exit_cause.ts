/** Telling a shell that was told to exit from one that was hung up on. In doubt, its pane stays. */

import { C } from "../../system/platform.ts";
import type { Exit } from "../os/pty.ts";

const FATAL_SIGNALS: readonly number[] = [C.SIGHUP, C.SIGTERM, C.SIGKILL];
/** These catch a hang-up and exit by themselves: zsh with status 1, the others with any. */
const CATCHERS = /^(?:fish|t?csh|[mo]?ksh(?:93)?|nu|elvish|xonsh|pwsh)$/;

/** Whether a shell gives `status` to a job that was hung up on or killed. */
export function isFatalStatus(status: number): boolean {
  return FATAL_SIGNALS.includes(status - 128);
}

/** `wasDismissed`: the last thing typed was `exit`, Ctrl-D or the like. */
export function isRealExit(exit: Exit, program: string, wasDismissed: boolean): boolean {
  if (exit.signal) return !FATAL_SIGNALS.includes(exit.signal);
  if (wasDismissed) return true;
  if (program === "zsh" && exit.code === 1) return false;
  return !CATCHERS.test(program) && !isFatalStatus(exit.code);
}
