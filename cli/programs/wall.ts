/** `mux`, and the commands that work on a wall. */

import { ARGUMENTS } from "../../system/program.ts";
import { open } from "../open.ts";
import { runProcess } from "./process.ts";

runProcess(
  ARGUMENTS.length === 0
    ? open
    : async () => (await import("../parse.ts")).runCommandLine(ARGUMENTS),
);
