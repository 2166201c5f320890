/** `mux [TARGET]`: the wall, or one piped session when there is no terminal. */

import { BAD_INPUT, MuxError } from "../state/errors.ts";
import { checkSessionName, type Host, hostFromArgument, socketHost } from "../state/host.ts";
import { type Entry, openWall } from "../tui/open_wall.ts";

export interface OpenOptions {
  session?: string;
  sock?: string;
}

function splitTarget(target: string): [string, string | undefined] {
  const match = /^(.*)#([^/]*)$/s.exec(target);
  return match ? [match[1], match[2]] : [target, undefined];
}

function parseEntry(target: string | undefined, { session, sock }: OpenOptions): Entry | undefined {
  if (target !== undefined && sock !== undefined) {
    throw new MuxError("name one host, not both a TARGET and --sock", { status: BAD_INPUT });
  }
  const spelled = sock === undefined ? target : `--sock ${sock}`;
  if (spelled === undefined && session === undefined) return undefined;
  const [line, named] = spelled === undefined ? [] : splitTarget(spelled);
  if (named !== undefined && session !== undefined && named !== session) {
    throw new MuxError(`both #${named} and -s ${session} name the session`, { status: BAD_INPUT });
  }
  const host: Host = line === undefined ? socketHost() : hostFromArgument(line);
  return { host, session: checkSessionName(named ?? session ?? "0") };
}

/** Returns the exit status. */
export async function open(target?: string, options: OpenOptions = {}): Promise<number> {
  const entry = parseEntry(target, options);
  if (Deno.stdin.isTerminal() && Deno.stdout.isTerminal()) return openWall(entry);
  const { runPiped } = await import("./piped.ts");
  return runPiped(entry ?? { host: socketHost(), session: "0" });
}
