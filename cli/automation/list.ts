/** `mux a list`. */

import { withConnection } from "../../wire/dial.ts";
import { describeSessions } from "../ls.ts";
import { printResult } from "../report.ts";
import { hostOf, type VerbOptions } from "./target.ts";

/** Lists one host's sessions. */
export function list(options: VerbOptions): Promise<void> {
  return withConnection(hostOf(options), {}, async (connection) => {
    const { sessions } = await connection.list(true);
    const rows = sessions.map((session) => ({ ...session, cwd: session.cwd ?? null }));
    printResult(options.json, rows, describeSessions(sessions));
  });
}
