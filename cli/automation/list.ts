/** `mux a list`. */

import { describeSessions } from "../ls.ts";
import { printResult } from "../report.ts";
import { type VerbOptions, withHost } from "./target.ts";

/** Lists one host's sessions. */
export function list(options: VerbOptions): Promise<void> {
  return withHost(options, false, async (connection) => {
    const { sessions } = await connection.list(true);
    const rows = sessions.map((session) => ({ ...session, cwd: session.cwd ?? null }));
    printResult(options.json, rows, describeSessions(sessions));
  });
}
