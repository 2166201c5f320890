/** Every other command line. */

import { ARGUMENTS } from "../../system/program.ts";
import { runProcess } from "./process.ts";

const args = ARGUMENTS;

runProcess(async () => {
  // ssh gives its helper one argument, the prompt.
  if (Deno.env.has("MUX_ASKPASS_SOCK") && args.length === 1 && args[0] !== "--version") {
    return (await import("../askpass.ts")).askpass(args[0]);
  }
  return (await import("../parse.ts")).runCommandLine(args);
});
