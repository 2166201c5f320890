/** `mux` without a terminal: stdin goes to one session, and all of its output comes back. */

import { readConfig } from "../state/config.ts";
import { BAD_INPUT, MuxError } from "../system/errors.ts";
import { DEFAULT_SIZE } from "../term/screen/cell.ts";
import { entryDescriptor } from "../wall/model/backend_entry.ts";
import { findOwnSession } from "../wall/hosts/own_session.ts";
import { dialEntry, type Entry } from "../wall/hosts/entry.ts";
import { Attachment } from "../wire/attachment.ts";
import { streamOut } from "./report.ts";
import { typeStream } from "./typing.ts";

/** Returns the shell's exit status. The end of stdin ends nothing. */
export async function runPiped(entry: Entry): Promise<number> {
  if (entryDescriptor(entry, readConfig())) {
    throw new MuxError("a backend pane needs a terminal", {
      status: BAD_INPUT,
      hint: "the config gives this host a backend or a plain shell; `mux a` uses mux's own daemon",
    });
  }
  const { connection } = await dialEntry(entry, await findOwnSession());
  const exit = Promise.withResolvers<number>();
  const attachment = new Attachment(connection, {
    name: entry.session,
    create: { size: DEFAULT_SIZE, ifTaken: "join", isAutomatic: !entry.named },
    output: "raw",
    holder: true,
  }, {
    output: streamOut,
    note: (note) => note.kind === "exited" && exit.resolve(note.status),
    lost: () => exit.reject(new MuxError("the connection to the daemon was lost")),
  });
  // A failure to type shows as an exit or a lost connection.
  attachment.ready.then(() => typeStream(attachment, Deno.stdin.readable)).catch(() => {});
  return (await Promise.all([attachment.ready, exit.promise]).finally(streamOut))[1];
}
