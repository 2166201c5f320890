/** `mux a each`. */

import { splitLines } from "../../state/files.ts";
import { stateFolder } from "../../state/folders.ts";
import { type Host, parseHost, splitTarget } from "../../state/host.ts";
import { HostNames } from "../../state/host_names.ts";
import { hostFromArgument } from "../../state/hosts_file.ts";
import { getTab } from "../../state/layout/layout.ts";
import { leavesOf } from "../../state/layout/tree.ts";
import { BAD_INPUT, FAILED, messageOf, MuxError } from "../../system/errors.ts";
import { PlainLines } from "../../term/parsing/plain_lines.ts";
import { printable } from "../../term/screen/unicode.ts";
import { openStore } from "../../wall/app/scripts.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { Creation } from "../../wire/protocol.ts";
import { dialAmongOthers } from "../project/logins.ts";
import { recordedHosts } from "../recorded_hosts.ts";
import { printResult } from "../report.ts";
import { currentCall, isAllowed } from "../tool_call.ts";
import { runIn } from "./run.ts";
import { endOf, type VerbOptions } from "./target.ts";
import { parseDuration, withTimeout } from "./timeout.ts";

const MAX_TARGETS = 256;
/** Of each target's output, the end is kept. */
const MAX_EACH_OUTPUT: number = 16 * 1024 * 1024;

/** Nobody is there to answer a question or a pager. */
const UNATTENDED =
  'exec </dev/null; export PAGER=cat GIT_PAGER=cat; [ $# -gt 1 ] && exec "$@"; exec "${SHELL:-/bin/sh}" -c "$1"';

interface Outcome {
  host: string;
  /** None for a throw-away session. */
  session: string | null;
  /** None if it was not run, or did not finish. */
  status: number | null;
  output: string;
  error?: string;
}

/** It is a brief attach process, so it is neither listed nor saved, and ends with its connection. */
async function runOnce(
  host: Host,
  words: string[],
  output: (bytes: Uint8Array) => void,
): Promise<number> {
  const connection = await dialAmongOthers(host, { start: true }), end = endOf();
  currentCall()?.signal.addEventListener("abort", () => connection.close());
  const create: Creation = {
    size: { cols: 200, rows: 50 },
    command: ["/bin/sh", "-c", UNATTENDED, "mux", ...words],
    attachProcess: "brief",
  };
  try {
    await new Attachment(connection, {
      name: `_each.${crypto.randomUUID()}`,
      create,
      output: "raw",
      holder: true,
    }, { output, ...end.events }).ready;
    return await end.status;
  } finally {
    connection.close();
  }
}

/** A session, or with no name a host. */
interface Recipient {
  host: Host;
  session?: string;
  uid?: string;
}

function panesOfTab(name: string): Recipient[] {
  const { tree } = getTab(openStore(stateFolder()).layout.tabs, name);
  return leavesOf(tree).map(({ host, session, uid }) => ({ host: parseHost(host), session, uid }))
    .filter(({ host, session }) => isAllowed(host, session));
}

function describe(outcomes: readonly Outcome[]): string[] {
  const groups = Map.groupBy(
    outcomes,
    ({ status, error, output }) => JSON.stringify([status, error, output]),
  );
  return [...groups.values()].flatMap((group) => {
    const [{ status, error, output }] = group,
      names = group.map(({ host, session }) => session ? `${host}#${session}` : host);
    return [
      printable(
        `== ${names.join(", ")}${error ? ` (${error})` : status ? ` (status ${status})` : ""}`,
      ),
      ...splitLines(output),
    ];
  });
}

export async function each(
  given: string[],
  command: string[],
  options: VerbOptions & { tab?: string; timeout?: string },
): Promise<number> {
  const { tab, timeout } = options,
    names = new HostNames(recordedHosts().map(({ line }) => line));
  const named = given.map(splitTarget).map(([line, session]) => ({
    host: hostFromArgument(line),
    session,
  }));
  const panes = tab === undefined ? [] : panesOfTab(tab);
  const labelOf = ({ host, session = "" }: Recipient): string => `${host.line}#${session}`;
  const others = new Map(named.map((one) => [labelOf(one), one]));
  for (const pane of panes) others.delete(labelOf(pane));
  const targets: Recipient[] = [...others.values(), ...panes];
  if (
    command.length === 0 || targets.length === 0 || targets.length > MAX_TARGETS ||
    options.host !== undefined
  ) {
    throw new MuxError(`give 1 to ${MAX_TARGETS} targets, then -- and a command`, {
      status: BAD_INPUT,
      hint: "a target is HOST#NAME, or HOST",
    });
  }
  if (timeout !== undefined) parseDuration("--timeout", timeout, 1000);
  const outcomes = await Promise.all(
    targets.map(async ({ host, session, uid }): Promise<Outcome> => {
      const lines = new PlainLines(),
        outcome: Outcome = {
          host: names.proper(host.line),
          session: session ?? null,
          status: null,
          output: "",
        };
      const take = (bytes: Uint8Array): void => {
        if ((outcome.output += lines.take(bytes)).length > 2 * MAX_EACH_OUTPUT) {
          outcome.output = outcome.output.slice(-MAX_EACH_OUTPUT);
        }
      };
      try {
        if (!isAllowed(host, session ?? "")) throw new MuxError("--only does not allow it");
        outcome.status = await withTimeout(
          timeout,
          () =>
            session === undefined
              ? runOnce(host, command, take)
              : runIn(session, command, { host: host.line, uid, timeout }, take),
        );
      } catch (error) {
        outcome.error = messageOf(error);
      }
      return { ...outcome, output: (outcome.output + lines.open).slice(-MAX_EACH_OUTPUT) };
    }),
  );
  printResult(options.json, outcomes, describe(outcomes));
  return outcomes.every(({ status }) => status === 0) ? 0 : FAILED;
}
