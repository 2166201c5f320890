/**
 * What each shell runs so that it marks its prompts, its commands and its folder. `@BIN@` is a folder
 * with mux in it, for a profile that has set the PATH afresh.
 */

import { quoteFishWord, quoteWord } from "../../system/shell_words.ts";
import { MAX_TOLD_LENGTH } from "../../term/parsing/shell_marks.ts";

const FIND_MUX = "command -v mux >/dev/null 2>&1 || PATH=$PATH:@BIN@";

/** A plain `sh` reads this after its profile, in place of `ENV`. */
const SH = `if [ "%{MUX_ENV+set}" ]; then ENV=$MUX_ENV; else unset ENV; fi
unset MUX_ENV
${FIND_MUX}
if [ -r "%{ENV-}" ]; then . "$ENV"; fi
`;

/**
 * bash reads this in place of its profile, since it was started in POSIX mode. The marks in the
 * prompts are guarded by a variable, so that a shell that only inherits the prompts prints none.
 */
const BASH = String.raw`set +o posix
shopt -u inherit_errexit 2>/dev/null
if [[ %{MUX_ENV+set} ]]; then ENV=$MUX_ENV; else unset ENV; fi
[[ %{HISTFILE@a} == *x* ]] || HISTFILE=~/.bash_history
[[ %{MAILCHECK@a} == *x* ]] || MAILCHECK=60
unset MUX_ENV POSIXLY_CORRECT
[[ -r /etc/profile ]] && . /etc/profile
if [[ -r ~/.bash_profile ]]; then . ~/.bash_profile
elif [[ -r ~/.bash_login ]]; then . ~/.bash_login
elif [[ -r ~/.profile ]]; then . ~/.profile
fi
${FIND_MUX}
@MARKS@
function __mux_prompt {
  \local status=$? start end run
  start='%{__mux+\[\e]133;D;$?;mux\a\e]133;A;redraw=last;mux\a\]}'
  end='%{__mux+\[\e]133;B;mux\a\]}'
  run='%{__mux+\e]133;C;mux\a}'
  if \shopt -q promptvars; then
    if [[ %{PS1-} != "$start"*"$end" ]]; then
      PS1=%{PS1-}
      PS1=%{PS1//"$start"}
      PS1=$start%{PS1//"$end"}$end
    fi
    [[ %{PS0-} == *"$run"* ]] || PS0=%{PS0-}$run
  fi
  if [[ %{__mux[1]-} != "$PWD" ]]; then
    __mux[1]=$PWD
    \printf '\e]7;file://%s;mux\a' "%{PWD//[[:cntrl:]]}" >/dev/tty
  fi
  \return "$status"
}
__mux=(__mux_prompt)
if [[ %{bash_preexec_imported-}%{__bp_imported-} ]]; then precmd_functions+=(__mux_prompt)
# A trap that times commands must not see one after the user's own last.
elif [[ $(\trap -p DEBUG) ]]; then PROMPT_COMMAND='{ %{__mux-}; } 2>/dev/null'$'\n'%{PROMPT_COMMAND-}
# From 5.1 it can be an array, whose later entries outlast an assignment. An array is never exported.
elif (( BASH_VERSINFO * 100 + BASH_VERSINFO[1] > 500 )) && [[ ! %{PROMPT_COMMAND+set} || %{PROMPT_COMMAND@a} != *x* ]]; then
  PROMPT_COMMAND[99]='{ %{__mux-}; } 2>/dev/null'
else PROMPT_COMMAND=%{PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}'{ %{__mux-}; } 2>/dev/null'
fi
`;

/** zsh reads this first, from a `ZDOTDIR` that it then forgets. */
const ZSH = String
  .raw`if [[ -n %{MUX_ZDOTDIR+set} ]]; then ZDOTDIR=$MUX_ZDOTDIR; else unset ZDOTDIR; fi
unset MUX_ZDOTDIR
__mux_path() {
  precmd_functions=(%{precmd_functions:#__mux_path})
  unfunction __mux_path
  ${FIND_MUX}
}
precmd_functions+=(__mux_path)
@MARKS@
__mux_prompt() {
  local last=$?
  emulate -L zsh
  if (( ! $+functions[add-zle-hook-widget] || ! $+widgets[__mux_input] )) && [[ -o zle ]]; then
    autoload -Uz add-zle-hook-widget && add-zle-hook-widget line-init __mux_input
  fi 2>/dev/null
  printf '\e]133;D;%s;mux\a\e]7;file://%s;mux\a\e]133;A;mux\a' $last "%{PWD//[[:cntrl:]]}" >$TTY
} 2>/dev/null
__mux_input() {
  [[ $CONTEXT != start ]] || printf '\e]133;B;mux\a' >$TTY
} 2>/dev/null
__mux_start() {
  emulate -L zsh
  local line=%{1//[[:cntrl:]]/$'\x7f'}
  (( $#line <= ${MAX_TOLD_LENGTH} )) || line=
  printf '\e]133;C;cmd=%s;mux\a' "$line" >$TTY
} 2>/dev/null
precmd_functions+=(__mux_prompt)
preexec_functions+=(__mux_start)
@END@
if [[ -r %{ZDOTDIR-$HOME}/.zshenv ]]; then source "%{ZDOTDIR-$HOME}/.zshenv"; fi
`;

/** fish runs this after its own files. */
const FISH = String.raw`command -q mux; or set -gx PATH $PATH @BIN@
@MARKS@
function __mux_prompt --on-event fish_prompt
  printf '\e]7;file://%s;mux\a\e]133;A;mux\a' (string replace -ra '[[:cntrl:]]' '' -- $PWD) >/dev/tty
end
function __mux_start --on-event fish_preexec
  set -l line (string replace -ra '[[:cntrl:]]' \x7f -- $argv[1])
  test (string length -- "$line") -le ${MAX_TOLD_LENGTH}; or set line
  printf '\e]133;C;cmd=%s;mux\a' "$line" >/dev/tty
end
function __mux_end --on-event fish_postexec
  printf '\e]133;D;%s;mux\a' $status >/dev/tty
end
`;

const HOOKS: Readonly<Record<string, string>> = { bash: BASH, ".zshenv": ZSH, fish: FISH, sh: SH };

/**
 * The text of a hook's file, with or without the part that marks prompts. `bin` is where mux is.
 * Above, `%{` stands for what a template would take for its own.
 */
export function hookFile(name: string, bin: string, marks: boolean): string {
  return HOOKS[name].replaceAll("%{", "${")
    .replace(/@MARKS@\n(.*?)(?:@END@\n|$)/s, marks ? "$1" : "")
    .replace("@BIN@", () => (name === "fish" ? quoteFishWord : quoteWord)(bin));
}
