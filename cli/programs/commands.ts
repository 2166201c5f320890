/** Any command line, starting with none of the wall's code. */

import { ARGUMENTS } from "../../system/program.ts";
import { runCommandLine } from "../parse.ts";
import { isAskpass } from "./choice.ts";
import { runProcess } from "./process.ts";

runProcess(async () =>
  isAskpass(ARGUMENTS)
    ? (await import("../askpass.ts")).askpass(ARGUMENTS[0])
    : runCommandLine(ARGUMENTS)
);
