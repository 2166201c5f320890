/** herdr. Its usual attach starts a server, so panes use the `client` verb, which only connects. */

import * as v from "valibot";
import { quoteWord } from "../../system/shell_words.ts";
import { backendError, type Outcome, outputOf } from "../contract.ts";
import type { Dialect } from "./dialect.ts";
import { identify, SOCKET_OWNERSHIP } from "./socket_identity.ts";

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
  const listing = v.safeParse(Listing, outputOf("herdr", outcome));
  if (!listing.success) throw backendError("herdr printed something that is not a listing");
  return listing.output.sessions.filter(({ running }) => running)
    .map(({ name, socket_path }) => ({ name, handle: socket_path }));
}

export const herdr: Dialect = {
  name: "herdr",
  capabilities: { shellIntegration: true },
  versionWord: "--version",
  // The first known to have the undocumented `client` verb.
  oldest: "0.8.2",
  safeName: /^\w[\w.-]{0,63}$/,
  list: async (host) =>
    identify(host, parseHerdr(await host.run("bounded herdr session list --json"))),
  ownership: SOCKET_OWNERSHIP,
  // Job control gives the server a group of its own and, unlike a plain `&`, leaves SIGINT alone.
  create: (name) =>
    `if bounded herdr session list --json | tr -d ' \\n' | grep -qF '"name":"${name}"'; then
      echo that name is taken >&2; exit 1
    fi
    bash -mc 'nohup herdr --session "$0" server >/dev/null 2>&1 &' ${quoteWord(name)} 2>/dev/null`,
  attach: (name) => `exec herdr --session ${quoteWord(name)} client`,
  kill: (name) =>
    `herdr session stop ${quoteWord(name)} --json && herdr session delete ${
      quoteWord(name)
    } --json`,
};
