/** `mux a list`. */

import { readConfig } from "../../state/config.ts";
import { codeOf, MuxError } from "../../system/errors.ts";
import { Inventory } from "../inventory.ts";
import { describeSessions } from "../ls.ts";
import { printResult, reportFailure } from "../report.ts";
import { terminalPrompting } from "../terminal.ts";
import { listSaved } from "./saved.ts";
import { hostOf, type VerbOptions } from "./target.ts";

/** Lists one host's sessions. The default daemon starts on demand, so until then it has none. */
export async function list(options: VerbOptions & { backend?: string }): Promise<void> {
  if (options.saved) return listSaved(options);
  using inventory = await Inventory.take(hostOf(options), readConfig(), {
    ...options,
    prompting: terminalPrompting(),
  }).catch((error) => {
    if (options.host !== undefined || codeOf(error) !== "no daemon") throw error;
    return undefined;
  });
  const sessions = await inventory?.sessions() ?? [];
  const [doubt] = inventory?.doubts ?? [];
  if (doubt && sessions.length === 0) throw new MuxError(`cannot tell: ${doubt}`);
  if (doubt) reportFailure(new MuxError(`cannot tell if there are more: ${doubt}`));
  const rows = sessions.map((one) => "backend" in one ? one : { ...one, cwd: one.cwd ?? null });
  printResult(options.json, rows, describeSessions(sessions));
}
