/** `mux a search`. */

import { type Host, parseHost } from "../../state/host.ts";
import { BAD_INPUT, codeOf, FAILED, messageOf, MuxError } from "../../system/errors.ts";
import { printable } from "../../term/screen/unicode.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { Connection } from "../../wire/connection.ts";
import { withConnection } from "../../wire/dial.ts";
import type { Result } from "../../wire/protocol.ts";
import { printResult, reportFailure } from "../report.ts";
import { isAllowed } from "../tool_call.ts";
import {
  endOf,
  everyHost,
  hostOf,
  isWithoutDaemon,
  type VerbOptions,
  withHost,
  withSaved,
} from "./target.ts";

interface Hit {
  host: string;
  session: string;
  /** Counted from 1, as in `capture --scrollback`. */
  line: number;
  text: string;
}

async function searchHost(
  connection: Connection,
  host: string,
  pattern: string,
  saved = false,
): Promise<Hit[]> {
  const hits: Hit[] = [];
  for (
    const { name: session, uid }
      of (await (saved ? connection.request("saved", {}) : connection.list()))
        .sessions
  ) {
    if (!isAllowed(parseHost(host), session)) continue;
    const attachment = new Attachment(
      connection,
      { name: session, uid, saved, output: "none" },
      endOf().events,
    );
    try {
      for (let from: number | undefined = 0; from !== undefined;) {
        const { lines, next }: Result<"grep"> = await connection.request("grep", {
          attachment: attachment.channel,
          pattern,
          from,
        });
        for (const { row, text } of lines) hits.push({ host, session, line: row + 1, text });
        from = next;
      }
    } catch (error) {
      const refusal = await attachment.ready.then(() => error, (cause) => cause);
      if (codeOf(refusal) === "newer") reportFailure(refusal);
      else if (codeOf(error) !== "no session") throw error;
    }
    attachment.detach();
  }
  return hits;
}

/** A host that cannot be searched is reported, and the others still are. */
async function searchAll(
  hosts: Host[],
  pattern: string,
  saved = false,
): Promise<{ hits: Hit[]; failed: boolean }> {
  let failed = false;
  const reach = (host: Host, use: (connection: Connection) => Promise<Hit[]>): Promise<Hit[]> =>
    saved ? withSaved(host, use, "never") : withConnection(host, {}, use);
  const results = await Promise.all(
    hosts.map((host) =>
      reach(host, (connection) => searchHost(connection, host.line, pattern, saved)).catch(
        (error) => {
          if (isWithoutDaemon(error)) return [];
          reportFailure(new MuxError(`${host.line}: ${messageOf(error)}`));
          failed = true;
          return [];
        },
      )
    ),
  );
  return { hits: results.flat(), failed };
}

/** Prints the matching lines of every session's history and screen. */
export async function search(
  pattern: string,
  options: VerbOptions & { all?: boolean },
): Promise<number> {
  try {
    new RegExp(pattern);
  } catch (error) {
    throw new MuxError(messageOf(error), { status: BAD_INPUT });
  }
  const { hits, failed } = options.all
    ? await searchAll(everyHost(options), pattern, options.saved)
    : {
      hits: await withHost(
        options,
        false,
        (connection) => searchHost(connection, hostOf(options).line, pattern, options.saved),
      ),
      failed: false,
    };
  const lines = hits.map(({ host, session, line, text }) =>
    printable(`${options.all ? `${host}#` : ""}${session}:${line}:${text}`)
  );
  printResult(options.json, hits, lines);
  return failed ? FAILED : 0;
}
