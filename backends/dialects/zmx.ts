/** zmx. Its attach creates, and its kill takes a trailing `*` as a wildcard. */

import { quoteWord } from "../../system/shell_words.ts";
import { type BackendSession, matchLines, type Outcome, stdoutOf } from "../contract.ts";
import { sizesOfTerminals } from "./clients.ts";
import { awaitOnHost, type Dialect } from "./dialect.ts";

/** A session's folder and command can hold line breaks, which make lines that start otherwise. */
const ENTRY_START = /\n(?=(?: {2}|→ )?name=)/;
const ENTRY =
  /^(?: {2}|→ )?name=([^\t]+)\t(?:pid=(\d+)\tclients=(\d+)\tcreated=(\d+)(?:.*\tmux_owner=(\w+))?|.*status=(.*))/s;

/** The sessions in what `zmx list` printed. One that does not answer has no identity. */
export function parseZmx(outcome: Outcome): BackendSession[] {
  const entries = stdoutOf("zmx", outcome).trimEnd().split(ENTRY_START);
  return matchLines("zmx", entries.map((entry) => entry.replaceAll("\n", " ")).join("\n"), ENTRY)
    .filter((match) => match[6] !== "cleaning up")
    .map(([, name, pid, clients, created, owner]) =>
      pid
        ? { name, handle: name, identity: `${pid}-${created}`, clients: Number(clients), owner }
        : { name, handle: name, identity: "" }
    );
}

/** The listing's `fields`, without the margin that marks the caller's own session. */
function listed(fields: string): string {
  return `zmx list 2>/dev/null | sed 's/^  //' | cut -f${fields}`;
}

export const zmx: Dialect = {
  name: "zmx",
  capabilities: { clientCount: true, shellIntegration: true },
  versionWord: "version",
  // The first with labels.
  oldest: "0.7.0",
  safeName: /^(?![-.])[^/*\p{Cc}]{1,48}$/u,
  list: async (host) => parseZmx(await host.run("bounded zmx list")),
  ownership: {
    isSame({ name, identity }): string {
      const [pid, created] = identity.split("-");
      const fields = quoteWord(`name=${name}\tpid=${pid}\tcreated=${created}`);
      return `${listed("1,2,4")} | grep -qxF ${fields}`;
    },
    carries: ({ name }, token) =>
      `[ "$(zmx get ${quoteWord(name)} mux_owner)" = ${quoteWord(token)} ]`,
    mark: ({ name }, token) => `zmx set ${quoteWord(name)} ${quoteWord(`mux_owner=${token}`)}`,
    unmark: () => ":",
  },
  // It has no verb for this. A client creates the session and leaves at the end of its input, but
  // unless it has sent its size by then, the next client is not shown the screen.
  create: (name) =>
    `if ${listed("1")} | grep -qxF ${quoteWord(`name=${name}`)}; then
      echo that name is taken >&2; exit 1
    fi
    { ${awaitOnHost(`${listed("1,3")} | grep -qxF ${quoteWord(`name=${name}\tclients=1`)}`)}
      sleep .05; } | zmx attach ${quoteWord(name)} >/dev/null`,
  sizes: ({ identity }) => sizesOfTerminals(`ps -o tty= -p ${parseInt(identity)}`),
  // The command is run only if the session has just gone, and ends its replacement at once.
  attach: ({ name }) => `ZMX_NO_DETACH_KEY=1 exec zmx attach ${quoteWord(name)} false`,
  // Its status is 0 whatever happens.
  kill: ({ name }) => `zmx kill ${quoteWord(name)} | grep -q "^killed session"`,
};
