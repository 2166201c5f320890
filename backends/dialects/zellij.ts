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
  list: async (host) =>
    identify(
      host,
      parseZellij(await host.run(`${SOCKET_FOLDER}\nbounded zellij list-sessions -n`)),
      socketStampCommand,
    ),
  ownership: {
    ...SOCKET_OWNERSHIP,
    // Listing removes the socket of a session that has crashed, which attach would resurrect.
    isSame: (session) =>
      `zellij list-sessions -s >/dev/null && ${SOCKET_OWNERSHIP.isSame(session)}`,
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
  kill: (name) =>
    `zellij kill-session ${quoteWord(name)} &&
    { zellij delete-session --force ${quoteWord(name)} >/dev/null 2>&1 || :; }`,
};
