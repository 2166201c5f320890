/** `mux d run --sock PATH`, `mux d resume` and `mux d proxy`. On a thread, it serves searches. */

import { resumeDaemon, runDaemon } from "../../daemon/main.ts";
import { runProxy } from "../../daemon/proxy.ts";
import { localSocket } from "../../state/folders.ts";
import { absolute } from "../../system/paths.ts";
import { runProcess } from "./process.ts";

const [, verb, , socket] = Deno.args;

if ("WorkerGlobalScope" in globalThis) {
  (await import("../../daemon/search/worker.ts")).serveSearches();
} else if (verb === "run") runProcess(() => runDaemon(absolute(socket)));
else runProcess(verb === "resume" ? resumeDaemon : () => runProxy(localSocket()));
