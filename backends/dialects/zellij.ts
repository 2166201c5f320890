/** zellij. Its attach takes prefixes and resurrects exited sessions, so only live ones are listed. */

import { quoteWord } from "../../system/shell_words.ts";
import { matchLines, type Outcome, stdoutOf } from "../contract.ts";
import { sizesOfClients } from "./clients.ts";
import type { Dialect } from "./dialect.ts";
import { identify, socketOwnership, socketStampCommand, stampOfWord } from "./socket_identity.ts";

const SOCKET_OWNERSHIP = socketOwnership(socketStampCommand);

/**
 * Prints the folder of the sockets. Since 0.44 it is named after a contract, not the version. On
 * macOS, zellij takes no notice of `XDG_RUNTIME_DIR`.
 */
const SOCKET_FOLDER = `runtime=$XDG_RUNTIME_DIR; [ "$(uname)" != Darwin ] || runtime=
  base=\${ZELLIJ_SOCKET_DIR:-\${runtime:+$runtime/zellij}}
  base=\${base:-\${TMPDIR:-/tmp}/zellij-$(id -u)} version=$(bounded zellij --version)
  [ -d "$base/\${version#* }" ] || version=contract_version_1
  echo "$base/\${version#* }"`;

/**
 * Runs `command` until it succeeds, five times at most, for as long as `isThere` does. A busy zellij
 * now and then overlooks a live session, whichever of its commands is looking.
 */
function insisting(command: string, isThere: string): string {
  return `(tries=5; until ${command}; do
    [ $((tries -= 1)) != 0 ] && sleep .1 && ${isThere} || exit 1
  done)`;
}

/** Prints the folder, then the listing. A socket that a listing has not removed is a live one. */
const LIST = `folder=$(${SOCKET_FOLDER}); echo "$folder"
  for try in 1 2 3 4 5; do
    listing=$(bounded zellij list-sessions -n); result=$?
    live=$(printf '%s\\n' "$listing" | grep -c '\\[Created [^]]*\\] *\\((current)\\)*$')
    [ $result -le 1 ] && [ $live -lt $(ls -Al "$folder/" 2>/dev/null | grep -c ^s) ] || break
    sleep .1
  done
  printf '%s\\n' "$listing"; exit $result`;

/** The live sessions in the folder's name and what `list-sessions -n` printed after it. */
export function parseZellij(outcome: Outcome): { name: string; handle: string }[] {
  if (outcome.status === 1 && /^No active zellij sessions/m.test(outcome.stderr)) return [];
  const [folder, ...lines] = stdoutOf("zellij", outcome).split("\n");
  return matchLines("zellij", lines.join("\n"), /^(.+) \[Created [^\]]*\] ?(\(.*\))?$/s)
    .filter(([, , remark]) => !remark?.includes("EXITED"))
    .map(([, name]) => ({ name, handle: `${folder}/${name}` }));
}

export const zellij: Dialect = {
  name: "zellij",
  capabilities: { shellIntegration: true },
  versionWord: "--version",
  oldest: "0.40.0",
  // A much longer name overflows the socket's path, and zellij hangs.
  safeName: /^(?!-)[^/\p{Cc}]{1,48}$/u,
  list: async (host) => identify(host, parseZellij(await host.run(LIST)), socketStampCommand),
  ownership: {
    ...SOCKET_OWNERSHIP,
    // Listing removes the socket of a session that has crashed, which attach would resurrect.
    isSame(session): string {
      const isThere = SOCKET_OWNERSHIP.isSame(session);
      return `${insisting("zellij list-sessions -s >/dev/null", isThere)} && ${isThere}`;
    },
  },
  // After an upgrade, zellij no longer looks in the folder of the sessions that run on.
  runsUnlisted: ({ identity }) =>
    `folder=$(${SOCKET_FOLDER})
    for socket in "\${folder%/*}"/*/*; do
      [ "\${socket%/*}" != "$folder" ] && [ -S "$socket" ] &&
        [ ${stampOfWord('"$socket"')} = ${quoteWord(identity.key)} ] && exit
    done; exit 1`,
  create: (name) =>
    `if bounded zellij list-sessions -s 2>/dev/null | grep -qxF ${quoteWord(name)}; then
      echo that name is taken >&2; exit 1
    fi
    zellij attach --create-background ${quoteWord(name)} >/dev/null 2>&1`,
  sizes: () => sizesOfClients("zellij"),
  clientSocket: ({ handle }) => handle,
  attach: ({ name }) => `exec zellij attach ${quoteWord(name)}`,
  // Unlike kill-session, this leaves nothing to resurrect. It fails if there was nothing to forget.
  kill(session): string {
    const name = quoteWord(session.name);
    return `${insisting(`zellij kill-session ${name}`, SOCKET_OWNERSHIP.isSame(session))} &&
    { zellij delete-session --force ${name} >/dev/null 2>&1 || :; }`;
  },
};
