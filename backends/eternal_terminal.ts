/** The host's end of Eternal Terminal. */

import type { Host } from "../state/host.ts";
import { quoteWord } from "../system/shell_words.ts";
import { ENVIRONMENT, HOST_STATE, HostShell } from "./host_shell.ts";

/**
 * A command that hangs up the terminal of the descriptor `id`. ET keeps a terminal for ever, in
 * case its client comes back.
 */
function hangUp(id: string): string {
  return `for pid in $(ps -U "$(id -u)" -ww -o pid= -o args= |
    awk '$NF == "-l" && $(NF - 1) ~ /\\/mux\\/et-${id}$/ { print $1 }'); do kill -HUP $pid; done`;
}

/** Ends the plain shell of the descriptor `id`, over a login that never prompts. */
export async function hangUpOn(host: Host, id: string): Promise<void> {
  const shell = await HostShell.open(host, { prompting: "never", bare: true });
  await shell.run(hangUp(id)).finally(() => shell.close());
}

/**
 * Starts `etterminal` with `script` as its shell. A command that is given to et is typed into the
 * user's own shell instead, where a profile can swallow it and the history keeps it.
 */
export function startTerminal(id: string, script: string): string {
  const shell = `#!/bin/sh\nrm -f "$0"; SHELL=$MUX_LOGIN_SHELL; unset MUX_LOGIN_SHELL\n${script}\n`;
  return `${ENVIRONMENT}
    case "$*" in *--jump*) exec etterminal "$@" ;; esac
    { ${hangUp(id)}; } 2>/dev/null
    file=${HOST_STATE}/et-${id}
    (umask 077; mkdir -p ${HOST_STATE} && printf %s ${quoteWord(shell)} >"$file") || exit
    chmod 700 "$file" && MUX_LOGIN_SHELL=$SHELL SHELL=$file exec etterminal "$@"`;
}
