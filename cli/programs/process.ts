/** What every mux process does around its work. */

import { stateFolder } from "../../state/folders.ts";
import { forgetShim } from "../../state/shim.ts";
import { FAILED, MuxError } from "../../system/errors.ts";
import { logTo } from "../../system/log.ts";
import { forgetLauncher, onUncaught } from "../../system/program.ts";
import { keepUnpacked } from "../../system/unpacked.ts";
import { reportFailure } from "../report.ts";

/** Reports `error` last of all, when the terminal has been put back and the message can be read. */
function fail(error: unknown): never {
  addEventListener("unload", () => reportFailure(error));
  Deno.exit(error instanceof MuxError ? error.status : FAILED);
}

/** Runs `work`, and exits with its status. */
export async function runProcess(work: () => Promise<number | void>): Promise<never> {
  // An error made under a program's top-level frame has V8 parse that whole file again for its stack.
  await undefined;
  forgetLauncher();
  forgetShim();
  keepUnpacked();
  logTo(stateFolder());
  onUncaught(fail);
  Deno.exit(await Promise.try(work).catch(fail) ?? 0);
}
