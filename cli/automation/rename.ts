/** `mux a rename`. */

import { checkSessionName } from "../../state/host.ts";
import { printResult } from "../report.ts";
import { type VerbOptions, withHost } from "./target.ts";

/** Renames a session; every wall follows. */
export function rename(name: string, to: string, options: VerbOptions): Promise<void> {
  const params = { name: checkSessionName(name), to: checkSessionName(to) };
  return withHost(options, false, async (connection) => {
    await connection.request("rename", params);
    printResult(options.json, { name: to });
  });
}
