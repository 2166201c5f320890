/** Chooses the mode, loads only that, and turns its outcome into an exit status. */

import { stateFolder } from "../state/folders.ts";
import { FAILED, MuxError } from "../system/errors.ts";
import { logTo } from "../system/log.ts";
import { forgetLauncher, onUncaught } from "../system/program.ts";
import { keepUnpacked } from "../system/unpacked.ts";
import { reportFailure } from "./report.ts";

/** The wall, the daemon and the proxy skip the parser, which costs 70 ms and 10 MB that they would keep. */
async function dispatch(args: string[]): Promise<number | void> {
  if (args.length === 0) return (await import("./open.ts")).open();
  // ssh gives its helper one argument, the prompt.
  if (Deno.env.has("MUX_ASKPASS_SOCK") && args.length === 1 && args[0] !== "--version") {
    return (await import("./askpass.ts")).askpass(args[0]);
  }
  const [group, verb, flag, sock] = args;
  if (group === "d" && verb === "run" && flag === "--sock" && args.length === 4) {
    return (await import("./daemon.ts")).run({ sock });
  }
  if (args.join(" ") === "d proxy") return (await import("./daemon.ts")).proxy({});
  if (args.join(" ") === "d resume") return (await import("./daemon.ts")).resume({});
  return (await import("./parse.ts")).runCommandLine(args);
}

/** Reports `error` last of all, when the terminal has been put back and the message can be read. */
function fail(error: unknown): never {
  addEventListener("unload", () => reportFailure(error));
  Deno.exit(error instanceof MuxError ? error.status : FAILED);
}

/** Runs mux, and exits. On a thread of the daemon's, it serves searches instead. */
export async function main(args: string[]): Promise<void> {
  if ("WorkerGlobalScope" in globalThis) {
    return (await import("../daemon/search/worker.ts")).serveSearches();
  }
  forgetLauncher();
  keepUnpacked();
  logTo(stateFolder());
  onUncaught(fail);
  Deno.exit(await dispatch(args).catch(fail) ?? 0);
}
