/** `mux a new`. */

import { checkSessionName } from "../../state/host.ts";
import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import { absolute } from "../../system/paths.ts";
import { MAX_SIZE, type Size } from "../../term/screen/cell.ts";
import { Attachment } from "../../wire/attachment.ts";
import { printResult } from "../report.ts";
import { type VerbOptions, withHost } from "./target.ts";

function parseSize(text: string): Size {
  const [cols, rows] = (/^(\d+)x(\d+)$/i.exec(text) ?? []).slice(1).map(Number);
  if (cols >= 1 && rows >= 1 && cols <= MAX_SIZE.cols && rows <= MAX_SIZE.rows) {
    return { cols, rows };
  }
  throw new MuxError(`bad size ${text}`, {
    status: BAD_INPUT,
    hint: `write COLSxROWS, from 1x1 to ${MAX_SIZE.cols}x${MAX_SIZE.rows}`,
  });
}

/** Creates a session, starting the daemon if need be. */
export function newSession(
  name: string,
  command: string[],
  options: VerbOptions & { size: string; cwd?: string },
): Promise<void> {
  checkSessionName(name);
  const size = parseSize(options.size);
  return withHost(options, true, async (connection) => {
    const cwd = options.cwd && connection.isLocal ? absolute(options.cwd) : options.cwd;
    const start = (command?: string[]): Attachment["ready"] =>
      new Attachment(connection, { name, create: { size, cwd, command }, output: "none" }).ready;
    const { pid } = await start(command.length > 0 ? command : undefined).catch((error) => {
      // Only the host can tell a command line from a program with a space in its path.
      if (command.length !== 1 || !/\s/.test(command[0])) throw error;
      return start(["/bin/sh", "-c", command[0]]);
    });
    printResult(options.json, { name, pid, ...size });
  });
}
