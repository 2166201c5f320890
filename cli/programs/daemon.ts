/** `mux d run --sock PATH`, `mux d resume` , `mux d proxy` and `mux d search`. */

import { resumeDaemon, runDaemon } from "../../daemon/main.ts";
import { runProxy } from "../../daemon/proxy/proxy.ts";
import { serveSearches } from "../../daemon/history/search/helper.ts";
import { localSocket } from "../../state/folders.ts";
import { absolute } from "../../system/paths.ts";
import { runProcess } from "./process.ts";

const [, verb, , socket] = Deno.args;

if (verb === "search") serveSearches();
else if (verb === "run") runProcess(() => runDaemon(absolute(socket)));
else runProcess(verb === "resume" ? resumeDaemon : () => runProxy(localSocket()));
