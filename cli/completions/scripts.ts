/** `mux completions`. The scripts only ask mux, so a saved one stays right as commands change. */

import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import { print } from "../report.ts";

export const SHELLS = ["bash", "zsh", "fish"] as const;
export type Shell = typeof SHELLS[number];

/** The exit status with which `mux d complete` leaves the word to the shell's file names. */
export const WANTS_FILES = 3;

const SCRIPTS: Record<Shell, string> = {
  bash: `# In ~/.bashrc: eval "$(mux completions bash)"
_mux() {
  local found word
  COMPREPLY=()
  found=$(command mux d complete -- bash "\${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
  if [ $? = ${WANTS_FILES} ]; then compopt -o default 2>/dev/null; fi
  while IFS= read -r word; do
    if [ -n "$found" ]; then COMPREPLY+=("$word"); fi
  done <<<"$found"
}
complete -F _mux mux`,

  zsh: `#compdef mux
# In ~/.zshrc, after compinit: eval "$(mux completions zsh)"
_mux() {
  local -a found
  found=(\${(f)"$(command mux d complete -- zsh "\${(@Q)words[1,CURRENT-1]}" "\${(Q)PREFIX}" 2>/dev/null)"})
  if (( $? == ${WANTS_FILES} )); then
    compset -P '--[^=]#='
    _files
  else
    _describe mux found
  fi
}
if [[ $funcstack[1] == _mux ]]; then _mux "$@"; else compdef _mux mux; fi`,

  fish: `# In ~/.config/fish/config.fish: mux completions fish | source
function __mux_complete
    set -l token (commandline -ct)
    set -l current (string unescape -- "$token")
    command mux d complete -- fish (commandline -opc) "$current" 2>/dev/null
    if test $status = ${WANTS_FILES}
        set -l flag (string match -r -- '^--[^=]*=' "$current")
        set -l path (string replace -r -- '^--[^=]*=' '' "$current")
        string join -- \\n "$flag"(__fish_complete_path "$path")
    end
end
complete -c mux -e
complete -c mux -f -a '(__mux_complete)'`,
};

/** `name`, if there are completions for that shell. */
export function checkShell(name: string): Shell {
  const shell = SHELLS.find((shell) => shell === name);
  if (shell) return shell;
  throw new MuxError(`there are no completions for ${name}`, {
    status: BAD_INPUT,
    hint: `choose one of ${SHELLS.join(", ")}`,
  });
}

/** Prints the script for a shell. */
export function printScript(shell: string): void {
  print([SCRIPTS[checkShell(shell)]]);
}
