/**
 * Prompt marks and the working directory in sessions that mux creates. A wrapper starts the login
 * shell with the user's own files and then a few hooks, so none of those files is edited.
 */

import { quoteWord } from "../system/shell_words.ts";
import type { BackendSession, CreationRequest } from "./contract.ts";
import { HOST_STATE } from "./host_shell.ts";

const FOLDER = `${HOST_STATE}/integration-1`;

/**
 * tmux keeps the marks for itself, so inside it each is also wrapped to pass through. That has to
 * be allowed for each window, which the wrapper does. The folder's note is written only when it is
 * wrong, because a split that reads it during a write finds it empty.
 */
const POSIX_HOOKS = String.raw`__mux_mark() {
  printf '\033]%s\007' "$1"
  [ -z "$TMUX" ] || printf '\033Ptmux;\033\033]%s\007\033\\' "$1"
}
__mux_prompt() {
  local last=$? noted=
  __mux_mark "133;D;$last"; __mux_mark "133;A"
  IFS= read -r noted < "$MUX_FOLDER_NOTE" || :
  [ "$noted" = "$PWD" ] || printf %s "$PWD" >| "$MUX_FOLDER_NOTE"
  return $last
} 2>/dev/null
`;

const FILES: Record<string, string> = {
  "shell": `#!/bin/sh
here=\${0%/*}
export SHELL="$MUX_SHELL"
[ -z "$TMUX" ] || tmux set-option -qw -t "$TMUX_PANE" allow-passthrough on 2>/dev/null
case $1:$SHELL in
  -c:*) exec "$SHELL" "$@" ;;
  */bash) exec "$SHELL" --rcfile "$here/bashrc" ;;
  */zsh) MUX_ZDOTDIR=$ZDOTDIR ZDOTDIR=$here exec "$SHELL" -l ;;
  *) MUX_HOOKS=$here/hooks.fish exec "$SHELL" -l -C 'source $MUX_HOOKS' ;;
esac
`,
  "bashrc": `[ -r /etc/profile ] && . /etc/profile
for __mux_file in ~/.bash_profile ~/.bash_login ~/.profile ~/.bashrc; do
  [ -r "$__mux_file" ] && { . "$__mux_file"; break; }
done
${POSIX_HOOKS}PROMPT_COMMAND="__mux_prompt
$PROMPT_COMMAND"
PS0="$PS0"'$(__mux_mark "133;C")'
`,
  ".zshenv": `if [ -n "$MUX_ZDOTDIR" ]; then ZDOTDIR=$MUX_ZDOTDIR; else unset ZDOTDIR; fi
unset MUX_ZDOTDIR
[ -r "\${ZDOTDIR:-$HOME}/.zshenv" ] && . "\${ZDOTDIR:-$HOME}/.zshenv"
${POSIX_HOOKS}__mux_start() { __mux_mark "133;C"; }
precmd_functions+=(__mux_prompt)
preexec_functions+=(__mux_start)
`,
  "hooks.fish": String.raw`function __mux_mark
  printf '\e]%s\a' $argv
  set -q TMUX; and printf '\ePtmux;\e\e]%s\a\e\x5c' $argv
end
function __mux_start --on-event fish_preexec; __mux_mark '133;C'; end
function __mux_end --on-event fish_postexec; __mux_mark "133;D;$status"; end
function __mux_prompt --on-event fish_prompt
  __mux_mark '133;A'
  test -f $MUX_FOLDER_NOTE; and read -l noted < $MUX_FOLDER_NOTE
  test "$noted" = $PWD; or printf %s $PWD > $MUX_FOLDER_NOTE
end
`,
};

/** The file in which the shells of the session that carries `token` note their directory. */
export function folderNote(token: string): string {
  return `${FOLDER}/folder-${quoteWord(token.replace(/\W/g, ""))}`;
}

function enterFolderOf({ owner }: BackendSession): string {
  return owner ? `cd "$(cat ${folderNote(owner)})" 2>/dev/null\n` : "";
}

/** The start of a creation script: enters the folder, and makes `$SHELL` the wrapper if wanted. */
export function prepareShell({ integrate, token, beside }: CreationRequest): string {
  const enter = beside ? enterFolderOf(beside) : "";
  if (!integrate) return enter;
  const writes = Object.entries(FILES).map(([name, text]) =>
    `printf %s ${quoteWord(text)} >${FOLDER}/$$ && chmod 700 ${FOLDER}/$$ && ` +
    `mv ${FOLDER}/$$ ${FOLDER}/${name} || exit\n`
  );
  return `${enter}(umask 077; mkdir -p ${FOLDER}) || exit\n${writes.join("")}` +
    `export MUX_SHELL="$SHELL" MUX_FOLDER_NOTE=${folderNote(token)} SHELL=${FOLDER}/shell\n`;
}
