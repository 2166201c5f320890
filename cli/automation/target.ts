/** What every `mux a` verb starts from: its host, and an attachment that disturbs nothing. */

import { checkSessionName, type Host, socketHost, splitTarget } from "../../state/host.ts";
import { hostFromArgument } from "../../state/hosts_file.ts";
import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import { Attachment, type AttachmentEvents } from "../../wire/attachment.ts";
import type { Connection } from "../../wire/connection.ts";
import { withConnection } from "../../wire/dial.ts";
import { reportFailure } from "../report.ts";
import { terminalPrompting } from "../terminal.ts";

/** The options that every verb takes. */
export interface VerbOptions {
  host?: string;
  json?: boolean;
}

/** The host that `--host` names, or the local daemon. */
export function hostOf({ host }: VerbOptions): Host {
  return host === undefined ? socketHost() : hostFromArgument(host);
}

/** `verb`, whose first argument may now be `HOST#NAME` as a rail shows it. */
export function takingTargets(verb: (...args: never[]) => unknown): (...args: never[]) => unknown {
  return (...[target, ...rest]: unknown[]) => {
    const [host, name] = splitTarget(target as string);
    // The parser ends the arguments with the options, and then itself.
    const options = rest.at(-2) as VerbOptions & { backend?: string };
    if (name === undefined) return verb(...[target, ...rest] as never[]);
    if (options.host !== undefined) {
      throw new MuxError("give one of HOST#NAME and --host", { status: BAD_INPUT });
    }
    options.host = host;
    return verb(...[name, ...rest] as never[]);
  };
}

/** Runs `use` on a connection to the verb's host; only `start` may start a daemon. */
export function withHost<T>(
  options: VerbOptions,
  start: boolean,
  use: (connection: Connection) => Promise<T>,
): Promise<T> {
  return withConnection(hostOf(options), { start, prompting: terminalPrompting() }, use);
}

/** What to watch of a session. */
export interface Watch extends AttachmentEvents {
  wants: "screen" | "raw" | "none";
}

/** Runs `use` on an attachment that is not a holder and has no size. */
export function withSession<T>(
  name: string,
  options: VerbOptions,
  watch: Watch,
  use: (attachment: Attachment) => Promise<T>,
): Promise<T> {
  checkSessionName(name);
  return withHost(options, false, async (connection) => {
    const attachment = new Attachment(connection, { name, output: watch.wants }, watch);
    await attachment.ready;
    return use(attachment);
  });
}

/** The session's exit status, and the events that find it out. It rejects if the connection is lost. */
export function endOf(): { status: Promise<number>; events: AttachmentEvents } {
  const { promise, resolve, reject } = Promise.withResolvers<number>();
  // A verb that has finished closes its connection, and no longer cares.
  promise.catch(() => {});
  return {
    status: promise,
    events: {
      note(note): void {
        if (note.kind === "exited") resolve(note.status);
        if (note.kind === "notice") reportFailure(note.text);
      },
      lost: () => reject(new MuxError("the connection to the daemon was lost")),
    },
  };
}
