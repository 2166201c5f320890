/** `mux a list`. */

import { readConfig } from "../../state/config.ts";
import { codeOf } from "../../system/errors.ts";
import { Inventory } from "../inventory.ts";
import { describeSessions } from "../ls.ts";
import { printResult } from "../report.ts";
import { terminalPrompting } from "../terminal.ts";
import { hostOf, type VerbOptions } from "./target.ts";

/** Lists one host's sessions. The default daemon starts on demand, so until then it has none. */
export async function list(options: VerbOptions & { backend?: string }): Promise<void> {
  using inventory = await Inventory.take(hostOf(options), readConfig(), {
    ...options,
    prompting: terminalPrompting(),
  }).catch((error) => {
    if (options.host !== undefined || codeOf(error) !== "no daemon") throw error;
    return undefined;
  });
  const sessions = await inventory?.sessions() ?? [];
  const rows = sessions.map((one) => "backend" in one ? one : { ...one, cwd: one.cwd ?? null });
  printResult(options.json, rows, describeSessions(sessions));
}
