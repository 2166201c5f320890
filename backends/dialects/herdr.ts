/** herdr. Its usual attach starts a server, so panes use the `client` verb, which only connects. */

import * as v from "valibot";
import { quoteWord } from "../../system/shell_words.ts";
import { backendError, type BackendSession, type Outcome, stdoutOf } from "../contract.ts";
import { sizesOfClients } from "./clients.ts";
import { awaitOnHost, type Dialect } from "./dialect.ts";
import { identify, socketOwnership, socketStampCommand } from "./socket_identity.ts";

const Listing = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    sessions: v.array(
      v.object({ name: v.string(), running: v.boolean(), socket_path: v.string() }),
    ),
  }),
);

/** The running sessions in what `session list --json` printed. */
export function parseHerdr(outcome: Outcome): { name: string; handle: string }[] {
  const listing = v.safeParse(Listing, stdoutOf("herdr", outcome));
  if (!listing.success) throw backendError("herdr printed something that is not a listing");
  return listing.output.sessions.filter(({ running }) => running)
    .map(({ name, socket_path }) => ({ name, handle: socket_path }));
}

function folderOf(socket: string): string {
  return socket.slice(0, socket.lastIndexOf("/") + 1);
}

function clientSocket({ handle }: BackendSession): string {
  return `${folderOf(handle)}herdr-client.sock`;
}

/** The file that holds the first identity and the token of a session that mux created. */
function originFile(socket: string): string {
  return quoteWord(`${folderOf(socket)}mux-origin`);
}

/**
 * Prints the servers that `herdr update --handoff` has started, with their environments. Each
 * inherits that of the server before it, which a server that someone starts afresh does not.
 */
const HEIRS = "ps axeww -o command= | grep -e ' server [-]-handoff-import '";

/** A handoff binds the socket again, so an heir answers to the identity that its session began with. */
function lastingStamp(socket: string): string {
  return `"$(now=${socketStampCommand(socket)}
    { read -r first token <${originFile(socket)}; } 2>/dev/null && [ "$now" != "$first" ] &&
      ${HEIRS} | grep -F ${quoteWord(` ${folderOf(socket)}`)} | grep -qF "MUX_OWNER=$token" &&
      now=$first
    echo "$now")"`;
}

const SOCKET_OWNERSHIP = socketOwnership(lastingStamp);

/** herdr takes its server for a daemon only if that leads a session. macOS has no `setsid`. */
const DETACHED = `detached() {
  setsid -f "$@" || perl -MPOSIX -e 'fork and exit; setsid; exec @ARGV' "$@" ||
    bash -mc 'nohup "$@" &' bash "$@"
} >/dev/null 2>&1 3>&-`;

export const herdr: Dialect = {
  name: "herdr",
  capabilities: { shellIntegration: true },
  versionWord: "--version",
  // The first known to have the undocumented `client` verb.
  oldest: "0.8.2",
  safeName: /^\w[\w.-]{0,63}$/,
  list: async (host) =>
    identify(host, parseHerdr(await host.run("bounded herdr session list --json")), lastingStamp),
  ownership: {
    ...SOCKET_OWNERSHIP,
    mark: (session, token) =>
      `${SOCKET_OWNERSHIP.mark(session, token)} &&
      echo ${quoteWord(`${session.identity} ${token}`)} >${originFile(session.handle)}`,
  },
  // In a handoff, nothing listens between the old server's end and the new one's start.
  runsUnlisted: ({ token }) => token && `${HEIRS} | grep -qF ${quoteWord(`MUX_OWNER=${token}`)}`,
  create: (name, token) =>
    `if bounded herdr session list --json | tr -d ' \\n' | grep -qF '"name":"${name}"'; then
      echo that name is taken >&2; exit 1
    fi
    ${DETACHED}
    export HERDR_STARTUP_CWD="$PWD" MUX_OWNER=${quoteWord(token)}
    detached herdr --session ${quoteWord(name)} server`,
  sizes: () => sizesOfClients("herdr"),
  clientSocket,
  // A server is listed before it listens for clients, and a client tries only once.
  attach: (session) =>
    `${awaitOnHost(`[ -S ${quoteWord(clientSocket(session))} ]`)}
    exec herdr --session ${quoteWord(session.name)} client`,
  kill: ({ name }) =>
    `herdr session stop ${quoteWord(name)} --json && herdr session delete ${
      quoteWord(name)
    } --json`,
};
