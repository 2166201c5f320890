/** `mux a end`. */

import { readConfig } from "../../state/config.ts";
import { checkSessionName } from "../../state/host.ts";
import { MuxError } from "../../system/errors.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { Connection } from "../../wire/connection.ts";
import { requestEnd } from "../../wire/end_request.ts";
import type { SessionRef } from "../../wire/protocol.ts";
import { Inventory } from "../inventory.ts";
import { printResult } from "../report.ts";
import { terminalPrompting } from "../terminal.ts";
import { forgetSaved } from "./saved.ts";
import { hostOf, type VerbOptions } from "./target.ts";

function heldError(name: string, others: number): MuxError {
  return new MuxError(`${others} client(s) hold session ${name}`, {
    hint: "add --force to end it anyway",
  });
}

/** Ends a daemon's session, and resolves once it has gone. */
export async function endAndWait(
  connection: Connection,
  { name, uid: wanted }: SessionRef,
  confirmed?: boolean,
): Promise<void> {
  const gone = Promise.withResolvers<void>();
  const { uid } = await new Attachment(connection, {
    name: checkSessionName(name),
    uid: wanted,
    output: "none",
  }, {
    note: (note) => note.kind === "exited" && gone.resolve(),
    lost: gone.resolve,
  }).ready;
  const { accepted, others } = await requestEnd(connection, { name, uid, confirmed });
  if (!accepted) throw heldError(name, others);
  await gone.promise;
}

/** Ends a session, and returns once it has gone. */
export async function end(
  name: string,
  options: VerbOptions & { force?: boolean; backend?: string },
): Promise<void> {
  if (options.saved) return forgetSaved(name, options);
  using inventory = await Inventory.take(hostOf(options), readConfig(), {
    ...options,
    prompting: terminalPrompting(),
  });
  const { connection } = inventory;
  const sessions = await inventory.sessions(), named = sessions.filter((one) => one.name === name);
  if (named.length > 1 && named.every((one) => "backend" in one)) {
    throw new MuxError(`more than one session is named ${name}`, { hint: "choose with --backend" });
  }
  const isDaemons = named.length === 0 ? inventory.doubts.length === 0 : !("backend" in named[0]);
  if (connection && isDaemons) await endAndWait(connection, { name }, options.force);
  else {
    const others = await inventory.endOffer(name, options.force ?? false);
    if (others > 0) throw heldError(name, others);
  }
  printResult(options.json, { name, ended: true });
}
