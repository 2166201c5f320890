/** `mux a end`. */

import { MuxError } from "../../state/errors.ts";
import { requestEnd } from "../../wire/ending.ts";
import { printResult } from "../report.ts";
import { type VerbOptions, withSession } from "./target.ts";

/** Ends a session, and returns once it has gone. */
export function end(name: string, options: VerbOptions & { force?: boolean }): Promise<void> {
  const gone = Promise.withResolvers<void>();
  return withSession(name, options, {
    wants: "none",
    note: (note) => note.kind === "exited" && gone.resolve(),
    lost: gone.resolve,
  }, async ({ connection }) => {
    const { accepted, others } = await requestEnd(connection, { name, confirmed: options.force });
    if (!accepted) {
      throw new MuxError(`${others} client(s) hold session ${name}`, {
        hint: "add --force to end it anyway",
      });
    }
    await gone.promise;
    printResult(options.json, { name, ended: true });
  });
}
