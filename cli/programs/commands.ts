/** Any command line, starting with none of the wall's code. */

import { ARGUMENTS } from "../../system/program.ts";
// What scripts and hooks call all day is in this program's first file.
import "../automation/capture.ts";
import "../automation/list.ts";
import "../automation/mark.ts";
import "../automation/new.ts";
import "../automation/send.ts";
import { runCommandLine } from "../parse.ts";
import { isAskpass } from "./choice.ts";
import { runProcess } from "./process.ts";

runProcess(async () =>
  isAskpass(ARGUMENTS)
    ? (await import("../askpass.ts")).askpass(ARGUMENTS[0])
    : runCommandLine(ARGUMENTS)
);
