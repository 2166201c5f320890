/** `mux a events` and `mux a tail`, which print as things happen. */

import { splitLines } from "../../state/files.ts";
import { HostNames } from "../../state/host_names.ts";
import { PlainLines } from "../../term/parsing/plain_lines.ts";
import type { Link } from "../../wire/link.ts";
import { reportFailure, streamOut, textStream } from "../report.ts";
import { currentCall } from "../tool_call.ts";
import { follow, mismatchOf } from "./event_stream.ts";
import { endOf, everyHost, hostOf, type VerbOptions, type Watch, withSession } from "./target.ts";
import { withTimeout } from "./timeout.ts";

/** Those that wait for a reader that has stalled. */
export const MAX_UNREAD_EVENTS = 10_000;

/** Prints each event that it is given. Past the limit it counts them, and says so when it can. */
export function eventPrinter(put: (text: string) => Promise<void>): (event: object) => void {
  let unread = 0, missed = 0;
  const print = async (event: object): Promise<void> => {
    if (unread >= MAX_UNREAD_EVENTS) return void missed++;
    unread++;
    await put(`${JSON.stringify(event)}\n`);
    unread--;
    const count = missed;
    missed = 0;
    if (count > 0) {
      print({ event: "missed", host: null, session: null, time: new Date().toISOString(), count });
    }
  };
  return print;
}

export async function events(
  options: VerbOptions & { all?: boolean; timeout?: string },
): Promise<void> {
  const hosts = options.all ? everyHost(options) : [hostOf(options)],
    print = eventPrinter(textStream()),
    call = currentCall();
  const names = new HostNames(hosts.map(({ line }) => line)),
    warned = new Set<Link>(),
    over = Promise.withResolvers<void>();
  using _ = follow(hosts, {
    event({ event, host, session, time, state, message, status, from, number, count }): void {
      if (session !== undefined && call?.allows(host, session) === false) return;
      const line = {
        event,
        host: names.proper(host.line),
        session: session ?? null,
        time: new Date(time).toISOString(),
      };
      print({ ...line, state, message, status, from, number, count });
    },
    onSessionList(link): void {
      const error = mismatchOf(link);
      if (error && !options.all) over.reject(error);
      else if (error && !warned.has(link)) reportFailure(`${link.host.line}: ${error.message}`);
      if (error) warned.add(link);
    },
  });
  await withTimeout(options.timeout, () => over.promise).finally(streamOut);
}

/** Follows a session's output until it exits. */
export async function tail(
  name: string,
  options: VerbOptions & { timeout?: string },
): Promise<void> {
  const lines = new PlainLines(), put = textStream();
  const end = endOf((missed) => {
    lines.skip();
    if (options.json) put(`${JSON.stringify({ missed })}\n`);
  });
  const putLines = (text: string): Promise<void> =>
    put(
      options.json
        ? splitLines(text).map((line) => `${JSON.stringify({ line })}\n`).join("")
        : text,
    );
  const watch: Watch = {
    wants: "raw",
    output: (bytes) => putLines(lines.take(bytes)),
    ...end.events,
  };
  await withTimeout(options.timeout, () => withSession(name, options, watch, () => end.status))
    .finally(() => putLines(lines.open && `${lines.open}\n`));
}
