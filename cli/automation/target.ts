/** What every `mux a` verb starts from: its host, and an attachment that disturbs nothing. */

import { stateFolder } from "../../state/folders.ts";
import {
  checkSessionName,
  type Host,
  socketHost,
  splitTarget,
  withLocalDaemon,
} from "../../state/host.ts";
import { hostFromArgument, HostsFile } from "../../state/hosts_file.ts";
import { BAD_INPUT, codeOf, MuxError } from "../../system/errors.ts";
import { executablePath } from "../../system/program.ts";
import { commandLine } from "../../system/shell_words.ts";
import { Attachment, type AttachmentEvents } from "../../wire/attachment.ts";
import type { Connection } from "../../wire/connection.ts";
import { withConnection } from "../../wire/dial.ts";
import type { Prompting } from "../../wire/question.ts";
import type { Handler } from "../command_spec.ts";
import { reportFailure } from "../report.ts";
import { terminalPrompting } from "../terminal.ts";
import { currentCall, isAllowed } from "../tool_call.ts";

/** The options that every verb takes. */
export interface VerbOptions {
  /** The session is this one, whatever it is called. */
  uid?: string;
  host?: string;
  json?: boolean;
  saved?: boolean;
}

/** The host that `--host` names, or the local daemon. */
export function hostOf({ host }: VerbOptions): Host {
  return host === undefined ? socketHost() : hostFromArgument(host);
}

/** The name in `target`. If that is `HOST#NAME`, as a rail shows it, the host goes into `options`. */
export function takeHost(target: string, options: VerbOptions): string {
  const [host, name] = splitTarget(target);
  if (name === undefined) return target;
  if (options.host !== undefined) {
    throw new MuxError("give one of HOST#NAME and --host", { status: BAD_INPUT });
  }
  options.host = host;
  return name;
}

/** `verb`, whose first argument may now be `HOST#NAME`. */
export function takingTargets(verb: Handler): Handler {
  return (...[target, ...rest]: unknown[]) =>
    verb(...[takeHost(target as string, rest.at(-1) as VerbOptions), ...rest] as never[]);
}

/** Runs `use` on a connection to the verb's host; only `start` may start a daemon. */
export function withHost<T>(
  options: VerbOptions,
  start: boolean,
  use: (connection: Connection) => Promise<T>,
): Promise<T> {
  const signal = currentCall()?.signal;
  const until = (connection: Connection): Promise<T> => {
    signal?.addEventListener("abort", () => connection.close());
    return use(connection);
  };
  if (options.saved) return withSaved(hostOf(options), until);
  return withConnection(hostOf(options), { start, signal, prompting: terminalPrompting() }, until);
}

/** The hosts that `--all` stands for. */
export function everyHost({ host }: VerbOptions): Host[] {
  if (host !== undefined) throw new MuxError("give one of --all and --host", { status: BAD_INPUT });
  return withLocalDaemon(new HostsFile(stateFolder()).load());
}

/** Whether `error` only says that a host has no sessions of mux's own. */
export function isWithoutDaemon(error: unknown): boolean {
  return ["no daemon", "no mux"].includes(codeOf(error));
}

/** As {@link withSession}, but `name` may also be that of a backend's session that an open wall shows. */
export async function withScreen<T>(
  name: string,
  options: VerbOptions,
  watch: Watch,
  use: (attachment: Attachment) => Promise<T>,
): Promise<T> {
  let hasBegun = false;
  try {
    return await withSession(
      name,
      options,
      watch,
      (attachment) => (hasBegun = true, use(attachment)),
    );
  } catch (error) {
    const attachProcess = !hasBegun && !options.saved &&
      await (await import("../../wall/app/control/client.ts")).findAttachProcess(
        stateFolder(),
        hostOf(options),
        name,
      );
    if (!attachProcess) throw error;
    return withSession(attachProcess, {}, watch, use);
  }
}

/** Runs `use` on a connection that can read the host's saved sessions, and starts no daemon. */
export async function withSaved<T>(
  host: Host,
  use: (connection: Connection) => Promise<T>,
  prompting: Prompting = terminalPrompting(),
): Promise<T> {
  try {
    return await withConnection(host, { prompting }, use);
  } catch (error) {
    if (host.kind !== "sock" || codeOf(error) !== "no daemon") throw error;
    const command = `exec ${commandLine([executablePath(), "d", "proxy", "--sock", host.path])}`;
    return withConnection({ kind: "via", line: host.line, command }, {}, use);
  }
}

/** What to watch of a session. */
export interface Watch extends AttachmentEvents {
  wants: "screen" | "raw" | "none";
}

/** Runs `use` on an attachment that is not a holder and has no size. */
export async function withSession<T>(
  name: string,
  options: VerbOptions,
  watch: Watch,
  use: (attachment: Attachment) => Promise<T>,
): Promise<T> {
  checkSessionName(name);
  return await withHost(options, false, async (connection) => {
    const attachment = new Attachment(connection, {
      name,
      uid: options.uid,
      saved: options.saved,
      output: watch.wants,
    }, watch);
    // An id may lead to a session that has been renamed.
    const { name: now } = await attachment.ready;
    if (options.uid && !isAllowed(hostOf(options), now)) {
      throw new MuxError("--only does not allow it");
    }
    return use(attachment);
  });
}

/** The session's exit status, and the events that find it out. It rejects if the connection is lost. */
export function endOf(
  onGap: (bytes: number) => void = () => {},
): { status: Promise<number>; events: AttachmentEvents } {
  const { promise, resolve, reject } = Promise.withResolvers<number>();
  // A verb that has finished closes its connection, and no longer cares.
  promise.catch(() => {});
  return {
    status: promise,
    events: {
      note(note): void {
        if (note.kind === "exited") resolve(note.status);
        if (note.kind === "notice") reportFailure(note.text);
        if (note.kind !== "missed") return;
        reportFailure(`${note.bytes} bytes of output were missed while this was not reading`);
        onGap(note.bytes);
      },
      lost: () => reject(new MuxError("the connection to the daemon was lost")),
    },
  };
}
