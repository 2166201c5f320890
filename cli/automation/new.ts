/** `mux a new`. */

import { BAD_INPUT, MuxError } from "../../state/errors.ts";
import { checkSessionName } from "../../state/host.ts";
import { absolute } from "../../state/paths.ts";
import { MAX_SIZE, type Size } from "../../term/cell.ts";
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
    const create = { size, cwd, command: command.length > 0 ? command : undefined };
    const { pid } = await new Attachment(connection, { name, create, output: "none" }).ready;
    printResult(options.json, { name, pid, ...size });
  });
}
