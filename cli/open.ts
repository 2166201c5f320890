/** `mux [TARGET]`: the wall, or one piped session when there is no terminal. */

import { BAD_INPUT, codeOf, MuxError } from "../state/errors.ts";
import { checkSessionName, type Host, hostFromArgument, socketHost } from "../state/host.ts";
import { type Entry, openWall } from "../tui/open_wall.ts";

export interface OpenOptions {
  session?: string;
  sock?: string;
  via?: string;
  forwardAgent?: boolean;
}

function splitTarget(target: string): [string, string | undefined] {
  const match = /^(.*)#([^/]*)$/s.exec(target);
  return match ? [match[1], match[2]] : [target, undefined];
}

function parseEntry(target: string | undefined, options: OpenOptions): Entry | undefined {
  const { session, sock, via, forwardAgent } = options;
  const count = [target, sock, via].filter((given) => given !== undefined).length;
  if (count > 1) throw new MuxError("give one of TARGET, --sock and --via", { status: BAD_INPUT });
  if (count === 0 && session === undefined) return undefined;
  const spelled = sock === undefined ? target : `--sock ${sock}`;
  const [line, named] = spelled === undefined ? [] : splitTarget(spelled);
  if (named !== undefined && session !== undefined && named !== session) {
    throw new MuxError(`both #${named} and -s ${session} name the session`, { status: BAD_INPUT });
  }
  const host: Host = via !== undefined
    ? { kind: "via", line: "--via", command: via }
    : line === undefined
    ? socketHost()
    : hostFromArgument(line);
  return { host, session: checkSessionName(named ?? session ?? "0"), forwardAgent };
}

/** Returns the exit status. */
export async function open(target?: string, options: OpenOptions = {}): Promise<number> {
  const entry = parseEntry(target, options);
  if (!Deno.stdin.isTerminal() || !Deno.stdout.isTerminal()) {
    return (await import("./piped.ts")).runPiped(entry ?? { host: socketHost(), session: "0" });
  }
  try {
    return await openWall(entry);
  } catch (error) {
    const line = entry?.host.line;
    if (codeOf(error) !== "no mux" || !confirm(`There is no mux on ${line}. Install it there?`)) {
      throw error;
    }
    await (await import("./install.ts")).install(line!);
    return openWall(entry);
  }
}
